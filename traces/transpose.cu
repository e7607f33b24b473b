// A tiled transpose. Each column of the tile lies in one bank until PAD is odd.
//   smemsim run traces/transpose.cu --block 32,8 --arg 2=1024 --arch ada -D PAD=1
// transpose.ptx comes from: nvcc -ptx -lineinfo -arch=sm_90 traces/transpose.cu -o - | sed "s|$PWD/||"
#ifndef PAD
#define PAD 0
#endif

__global__ void transpose(const float* in, float* out, int n) {
  __shared__ float tile[32][32 + PAD];
  const int left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int j = 0; j < 32; j += 8)
    tile[threadIdx.y + j][threadIdx.x] = in[(top + threadIdx.y + j) * n + left + threadIdx.x];
  __syncthreads();
  for (int j = 0; j < 32; j += 8)
    out[(left + threadIdx.y + j) * n + top + threadIdx.x] = tile[threadIdx.x][threadIdx.y + j];
}
