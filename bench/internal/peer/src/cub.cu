// CUB and cudaMemcpy. Where it can matter, a row is written twice: "CUB" hands the library a functor
// on single elements, and "CUB packed" one on 16 bytes, with SIMD intrinsics for the reductions.
#include <cuda_fp16.h>
#include <thrust/iterator/zip_iterator.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cub/device/device_transform.cuh>

#include "peer.cuh"

constexpr int kThreshold = 20;

struct AbsDiffU8 {
  __device__ uint8_t operator()(uint8_t a, uint8_t b) const { return abs(a - b); }
};
struct AbsDiffI16 {
  __device__ int16_t operator()(int16_t a, int16_t b) const { return min(abs(a - b), 32767); }
};
struct MadSat {
  __device__ int16_t operator()(int16_t a, int16_t b, int16_t c) const { return min(max(a * b + c, -32768), 32767); }
};
struct Greater {
  template <class T> __device__ uint8_t operator()(T a, T b) const { return a > b; }
};
struct GreaterQuantized {
  __device__ uint8_t operator()(uint8_t a, uint8_t b) const { return float(a - 128) * 0.0213f > float(b - 100) * 0.0377f; }
};
struct Differs {
  __device__ uint8_t operator()(int32_t a, int32_t b) const { return a != b; }
};
struct Positive {
  __device__ bool operator()(int32_t x) const { return x > 0; }
};

template <class T, int N> struct alignas(sizeof(T) * N) Pack {
  T lane[N];
};

// Lanewise applies Op to each lane of its packs.
template <class Op, class R, int N> struct Lanewise {
  template <class... P> __device__ Pack<R, N> operator()(P... in) const {
    Pack<R, N> out;
#pragma unroll
    for (int i = 0; i < N; i++) out.lane[i] = Op{}(in.lane[i]...);
    return out;
  }
};

template <class T, class R, class Op, class... Buffers> void transform(const Request& r, const Buffers&... in) {
  const int n = r.bytes / sizeof(T);
  Buffer plain(n * sizeof(R)), packed(n * sizeof(R));
  measure(r, "CUB", [&] {
    check(cub::DeviceTransform::Transform(cuda::std::make_tuple(in.template as<T>()...), plain.as<R>(), n, Op{}));
  }, [&] { return digest(plain.as<R>(), n); });

  constexpr int N = 16 / sizeof(T);
  measure(r, "CUB packed", [&] {
    auto packs = cuda::std::make_tuple(in.template as<Pack<T, N>>()...);
    check(cub::DeviceTransform::Transform(packs, packed.as<Pack<R, N>>(), n / N, Lanewise<Op, R, N>{}));
  }, [&] { return digest(packed.as<R>(), n); });
}

void heads(const Request& r) {
  const int n = r.bytes / 4;
  Buffer labels = generate(kLabels, r.bytes), flags(n);
  int32_t* x = labels.as<int32_t>();
  uint8_t* out = flags.as<uint8_t>();
  measure(r, "CUB", [&] {
    check(cudaMemsetAsync(out, 1, 1));
    check(cub::DeviceTransform::Transform(cuda::std::make_tuple(x + 1, x), out + 1, n - 1, Differs{}));
  }, [&] { return digest(out, n); });
}

// measureWithScratch times a CUB algorithm, whose scratch memory is sized and allocated beforehand.
template <class Algorithm>
void measureWithScratch(const Request& r, const char* side, Algorithm algorithm, const std::function<Answer()>& answer) {
  size_t bytes = 0;
  check(algorithm(nullptr, bytes));
  Buffer scratch(bytes);
  measure(r, side, [&] { check(algorithm(scratch.as<void>(), bytes)); }, answer);
}

// A reduction has a Total, the totals of one absolute difference and of four words of them, and a way to join totals.
struct LInf {
  using Total = uint32_t;
  __device__ static Total ofByte(uint32_t d) { return d; }
  __device__ static Total ofWords(uint4 d) {
    uint32_t m = __vmaxu4(__vmaxu4(d.x, d.y), __vmaxu4(d.z, d.w));
    m = __vmaxu4(m, m >> 16);
    return max(m & 255, m >> 8 & 255);
  }
  using Join = cuda::maximum<>;
  static Answer answer(Total t) { return {t}; }
};

struct Count {
  using Total = uint32_t;
  __device__ static Total ofByte(uint32_t d) { return d > kThreshold; }
  __device__ static Total ofWords(uint4 d) {
    constexpr uint32_t ones = 0x01010101, t = kThreshold * ones;
    return __dp4a(__vsetgtu4(d.x, t) + __vsetgtu4(d.y, t) + __vsetgtu4(d.z, t) + __vsetgtu4(d.w, t), ones, 0u);
  }
  using Join = cuda::std::plus<>;
  static Answer answer(Total t) { return {t}; }
};

struct Four {
  struct Total {
    long long sum, squares;
    uint32_t largest, count;
  };
  __device__ static Total ofByte(uint32_t d) { return {d, d * d, d, Count::ofByte(d)}; }
  __device__ static Total ofWords(uint4 d) {
    constexpr uint32_t ones = 0x01010101;
    uint32_t sum = __dp4a(d.x, ones, __dp4a(d.y, ones, __dp4a(d.z, ones, __dp4a(d.w, ones, 0u))));
    uint32_t squares = __dp4a(d.x, d.x, __dp4a(d.y, d.y, __dp4a(d.z, d.z, __dp4a(d.w, d.w, 0u))));
    return {sum, squares, LInf::ofWords(d), Count::ofWords(d)};
  }
  struct Join {
    __device__ Total operator()(const Total& a, const Total& b) const {
      return {a.sum + b.sum, a.squares + b.squares, max(a.largest, b.largest), a.count + b.count};
    }
  };
  static Answer answer(Total t) { return {t.largest, t.sum, t.squares, t.count}; }
};

template <class Reduction> struct OfBytes {
  template <class Pair> __device__ typename Reduction::Total operator()(const Pair& pair) const {
    return Reduction::ofByte(AbsDiffU8{}(thrust::get<0>(pair), thrust::get<1>(pair)));
  }
};

template <class Reduction> struct OfPacks {
  template <class Pair> __device__ typename Reduction::Total operator()(const Pair& pair) const {
    uint4 a = thrust::get<0>(pair), b = thrust::get<1>(pair);
    return Reduction::ofWords(
        {__vabsdiffu4(a.x, b.x), __vabsdiffu4(a.y, b.y), __vabsdiffu4(a.z, b.z), __vabsdiffu4(a.w, b.w)});
  }
};

template <class Reduction, class T, class Of> void reduceAs(const Request& r, const char* side) {
  using Total = typename Reduction::Total;
  Buffer a = generate(kImageA, r.bytes), b = generate(kImageB, r.bytes), onDevice(sizeof(Total));
  Total* out = r.resident() ? pinned<Total>() : onDevice.as<Total>();
  auto pairs = thrust::make_zip_iterator(a.as<const T>(), b.as<const T>());
  const int n = r.bytes / sizeof(T);
  measureWithScratch(r, side, [&](void* scratch, size_t& bytes) {
    return cub::DeviceReduce::TransformReduce(scratch, bytes, pairs, out, n, typename Reduction::Join{}, Of{}, Total{});
  }, [&] {
    Total total;
    check(cudaMemcpy(&total, out, sizeof total, cudaMemcpyDefault));
    return Reduction::answer(total);
  });
}

template <class Reduction> void reduce(const Request& r) {
  reduceAs<Reduction, uint8_t, OfBytes<Reduction>>(r, "CUB");
  reduceAs<Reduction, uint4, OfPacks<Reduction>>(r, "CUB packed");
}

void cumSum(const Request& r) {
  const int n = r.bytes / 4;
  Buffer x = generate(kNoiseA, r.bytes), sums(r.bytes);
  measureWithScratch(r, "CUB", [&](void* scratch, size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, x.as<uint32_t>(), sums.as<uint32_t>(), n);  // unsigned, to wrap
  }, [&] { return digest(sums.as<int32_t>(), n); });
}

// thenWait waits for a launch that succeeded, so that the host can read the count that it wrote.
cudaError_t thenWait(cudaError_t launch) { return launch == cudaSuccess ? cudaStreamSynchronize(nullptr) : launch; }

void selectPositive(const Request& r) {
  Buffer x = generate(kNoiseA, r.bytes), kept(r.bytes);
  int* count = pinned<int>();
  measureWithScratch(r, "CUB", [&](void* scratch, size_t& bytes) {
    return thenWait(cub::DeviceSelect::If(scratch, bytes, x.as<int32_t>(), kept.as<int32_t>(), count, r.bytes / 4, Positive{}));
  }, [&] { return digest(kept.as<int32_t>(), *count); });
}

void runs(const Request& r) {
  Buffer x = generate(kLabels, r.bytes), values(r.bytes), lengths(r.bytes);
  int* count = pinned<int>();
  measureWithScratch(r, "CUB", [&](void* scratch, size_t& bytes) {
    return thenWait(cub::DeviceRunLengthEncode::Encode(scratch, bytes, x.as<int32_t>(), values.as<int32_t>(),
                                                       lengths.as<int32_t>(), count, r.bytes / 4));
  }, [&] {
    Answer both = digest(values.as<int32_t>(), *count), second = digest(lengths.as<int32_t>(), *count);
    both.insert(both.end(), second.begin(), second.end());
    return both;
  });
}

// copy times cudaMemcpy within the device, or to or from pageable memory.
void copy(const Request& r) {
  Buffer source = generate(kNoiseA, r.bytes), target(r.bytes);
  void *from = source.as<void>(), *to = target.as<void>();
  std::vector<char> host(r.row == "copy" ? 0 : r.bytes);
  if (r.row == "upload") {
    check(cudaMemcpy(host.data(), from, r.bytes, cudaMemcpyDefault));
    from = host.data();
  } else if (r.row == "download") {
    to = host.data();
  }
  measure(r, "cudaMemcpy", [&] { check(cudaMemcpyAsync(to, from, r.bytes, cudaMemcpyDefault)); }, [&] {
    if (r.row == "download") check(cudaMemcpy(target.as<void>(), to, r.bytes, cudaMemcpyDefault));
    return digest(target.as<int32_t>(), r.bytes / 4);
  });
}

void run(const Request& r) {
  auto in = [&](Pattern p) { return generate(p, r.bytes); };
  if (r.row == "copy" || r.row == "upload" || r.row == "download") copy(r);
  else if (r.row == "absdiff-u8") transform<uint8_t, uint8_t, AbsDiffU8>(r, in(kNoiseA), in(kNoiseB));
  else if (r.row == "absdiff-i16") transform<int16_t, int16_t, AbsDiffI16>(r, in(kNoiseA), in(kNoiseB));
  else if (r.row == "madsat-i16") transform<int16_t, int16_t, MadSat>(r, in(kNoiseA), in(kGains), in(kNoiseB));
  else if (r.row == "greater-f32") transform<float, uint8_t, Greater>(r, in(kFloatsA), in(kFloatsB));
  else if (r.row == "greater-f16") transform<__half, uint8_t, Greater>(r, in(kFloatsA), in(kFloatsB));
  else if (r.row == "greater-quantized") transform<uint8_t, uint8_t, GreaterQuantized>(r, in(kNoiseA), in(kNoiseB));
  else if (r.row == "heads-i32") heads(r);
  else if (r.row == "linf-u8" || r.resident()) reduce<LInf>(r);
  else if (r.row == "count-u8") reduce<Count>(r);
  else if (r.row == "four-u8") reduce<Four>(r);
  else if (r.row == "cumsum-i32") cumSum(r);
  else if (r.row == "select-i32") selectPositive(r);
  else if (r.row == "runs-i32") runs(r);
}

int main() { return serve(run); }
