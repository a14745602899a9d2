// What the CUDA peers share: inputs, checksums, timing and the line protocol.
// Each mirrors its namesake in the Go packages workload, timing and peer.
#pragma once

#include <cuda_runtime.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/scan.h>
#include <thrust/tabulate.h>
#include <thrust/transform_reduce.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

// A Buffer owns device memory, which starts out poisoned so that an unwritten output is noticed.
class Buffer {
 public:
  explicit Buffer(size_t bytes) {
    bytes = std::max<size_t>(bytes, 1);
    check(cudaMalloc(&data_, bytes));
    check(cudaMemset(data_, 0xA5, bytes));
  }
  Buffer(Buffer&& other) noexcept : data_(other.data_) { other.data_ = nullptr; }
  ~Buffer() { cudaFree(data_); }
  template <class T> T* as() const { return static_cast<T*>(data_); }

 private:
  void* data_ = nullptr;
};

// pinned returns host memory that kernels write directly: the quickest way to read a scalar back.
template <class T> T* pinned() {
  static void* memory = nullptr;
  if (!memory) check(cudaMallocHost(&memory, sizeof(T)));
  return new (memory) T{};
}

constexpr uint32_t kGolden = 0x9E3779B9;

__host__ __device__ inline uint32_t mix(uint32_t x) {
  x = (x ^ x >> 16) * 0x85EBCA6Bu;
  x = (x ^ x >> 13) * 0xC2B2AE35u;
  return x ^ x >> 16;
}

struct Pattern {
  uint32_t seed, keep, set = 0;
  bool outlier = false, runs = false;
};

constexpr Pattern kNoiseA{1, 0xFFFFFFFF}, kNoiseB{2, 0xFFFFFFFF}, kGains{3, 0x00030003};
constexpr Pattern kFloatsA{4, 0x8FFF8FFF, 0x30003000}, kFloatsB{5, 0x8FFF8FFF, 0x30003000};
constexpr Pattern kImageA{6, 0x7F7F7F7F, 0, true}, kImageB{7, 0x7F7F7F7F};
constexpr Pattern kLabels{8, 15, 0, false, true};

struct Word {
  Pattern p;
  uint32_t last;
  __host__ __device__ uint32_t operator()(uint32_t i) const {
    uint32_t word = (mix(i + p.seed * kGolden) & p.keep) | p.set;
    if (p.outlier && i == last) word |= 0xFF000000;
    return p.runs ? word == 0 : word;
  }
};

inline Buffer generate(Pattern p, int bytes) {
  Buffer buffer(bytes);
  uint32_t* words = buffer.as<uint32_t>();
  uint32_t n = bytes / 4;
  thrust::tabulate(thrust::device, words, words + n, Word{p, n - 1});
  if (p.runs) thrust::inclusive_scan(thrust::device, words, words + n, words);
  return buffer;
}

using Answer = std::vector<long long>;

template <class T> struct ChecksumTerm {
  const T* values;
  uint32_t mask;
  __host__ __device__ uint32_t operator()(uint32_t i) const { return mix((uint32_t(values[i]) & mask) + i * kGolden); }
};

// digest sums up n values on the device, of which only the bits in mask count.
template <class T> Answer digest(const T* values, int n, uint32_t mask = ~0u) {
  thrust::counting_iterator<uint32_t> first(0);
  ChecksumTerm<T> term{values, mask};
  return {n, thrust::transform_reduce(thrust::device, first, first + n, term, 0u, cuda::std::plus<uint32_t>{})};
}

// A Request is one line of standard input.
struct Request {
  std::string row;
  int bytes, calls;
  double warmUp, sampling;  // seconds
  size_t minSamples;

  bool resident() const { return row.rfind("resident-", 0) == 0; }
};

inline double median(const std::function<void()>& call, double span, size_t minSamples) {
  using Clock = std::chrono::steady_clock;
  auto since = [](Clock::time_point t) { return std::chrono::duration<double>(Clock::now() - t).count(); };
  std::vector<double> samples;
  for (auto begin = Clock::now(); samples.size() < minSamples || since(begin) < span;) {
    auto start = Clock::now();
    call();
    samples.push_back(since(start));
  }
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

// measure times bursts of call on the default stream and prints the result.
inline void measure(const Request& r, const char* side, const std::function<void()>& call,
                    const std::function<Answer()>& answer) {
  auto burst = [&] {
    for (int i = 0; i < r.calls; i++) call();
    check(cudaStreamSynchronize(nullptr));
  };
  median(burst, r.warmUp, 1);
  double micros = median(burst, r.sampling, r.minSamples) * 1e6 / r.calls;
  check(cudaGetLastError());
  std::string numbers;
  for (long long v : answer()) numbers += (numbers.empty() ? "" : ",") + std::to_string(v);
  std::printf("{\"side\":\"%s\",\"value\":%.3f,\"answer\":[%s]}\n", side, micros, numbers.c_str());
  std::fflush(stdout);
}

// serve answers requests until standard input ends. CUDA errors can be sticky, so it stops at the first.
inline int serve(const std::function<void(const Request&)>& run) try {
  check(cudaFree(nullptr));
  std::cout << "ready" << std::endl;
  for (Request r; std::cin >> r.row >> r.bytes >> r.calls >> r.warmUp >> r.sampling >> r.minSamples;) {
    run(r);
    std::cout << "ready" << std::endl;
  }
  return 0;
} catch (const std::exception& e) {
  std::cerr << e.what() << std::endl;
  return 1;
}
