// A histogram of bytes, whose shared addresses depend on the data.
//   smemsim run traces/histogram.cu --block 256 --arg 2=4096 --buffer 0=random:u8 --arch ada
// histogram.ptx comes from: nvcc -ptx -lineinfo -arch=sm_90 traces/histogram.cu -o - | sed "s|$PWD/||"
__global__ void histogram(const unsigned char* in, unsigned* out, int n) {
  __shared__ unsigned bins[256];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) atomicAdd(&bins[in[i]], 1);
  __syncthreads();
  atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}
