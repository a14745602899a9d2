// NPP, for the rows that it has a function for.
#include <npp.h>

#include <cmath>

#include "peer.cuh"

void check(NppStatus status) {
  if (status != NPP_SUCCESS) throw std::runtime_error("NPP status " + std::to_string(status));
}

// defaultStream describes the default stream, as every NPP function requires.
NppStreamContext defaultStream() {
  NppStreamContext context{};
  cudaDeviceProp device;
  check(cudaGetDevice(&context.nCudaDeviceId));
  check(cudaGetDeviceProperties(&device, context.nCudaDeviceId));
  check(cudaStreamGetFlags(context.hStream, &context.nStreamFlags));
  context.nMultiProcessorCount = device.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
  context.nSharedMemPerBlock = device.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = device.major;
  context.nCudaDevAttrComputeCapabilityMinor = device.minor;
  return context;
}

void run(const Request& r) {
  static const NppStreamContext stream = defaultStream();
  const int step = r.resident() ? std::lround(std::sqrt(r.bytes)) : 16384;  // bytes per image row
  const NppiSize size{step, r.bytes / step};

  if (r.row == "absdiff-u8") {
    Buffer a = generate(kNoiseA, r.bytes), b = generate(kNoiseB, r.bytes), out(r.bytes);
    measure(r, "NPP", [&] {
      check(nppiAbsDiff_8u_C1R_Ctx(a.as<Npp8u>(), step, b.as<Npp8u>(), step, out.as<Npp8u>(), step, size, stream));
    }, [&] { return digest(out.as<Npp8u>(), r.bytes); });
  } else if (r.row == "greater-f32") {
    Buffer a = generate(kFloatsA, r.bytes), b = generate(kFloatsB, r.bytes), out(r.bytes / 4);
    const NppiSize floats{size.width / 4, size.height};
    measure(r, "NPP", [&] {
      check(nppiCompare_32f_C1R_Ctx(a.as<Npp32f>(), step, b.as<Npp32f>(), step, out.as<Npp8u>(), floats.width, floats,
                                    NPP_CMP_GREATER, stream));
    }, [&] { return digest(out.as<Npp8u>(), r.bytes / 4, 1); });  // true is 255
  } else if (r.row == "linf-u8" || r.resident()) {
    size_t scratchBytes = 0;
    check(nppiNormDiffInfGetBufferHostSize_8u_C1R_Ctx(size, &scratchBytes, stream));
    Buffer a = generate(kImageA, r.bytes), b = generate(kImageB, r.bytes), scratch(scratchBytes), onDevice(sizeof(Npp64f));
    Npp64f* out = r.resident() ? pinned<Npp64f>() : onDevice.as<Npp64f>();
    measure(r, "NPP", [&] {
      check(nppiNormDiff_Inf_8u_C1R_Ctx(a.as<Npp8u>(), step, b.as<Npp8u>(), step, size, out, scratch.as<Npp8u>(), stream));
    }, [&] {
      Npp64f norm;
      check(cudaMemcpy(&norm, out, sizeof norm, cudaMemcpyDefault));
      return Answer{std::llround(norm)};
    });
  }
}

int main() { return serve(run); }
