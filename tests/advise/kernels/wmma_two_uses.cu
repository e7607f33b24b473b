// One dynamic buffer, used first as half operands (pitch 64+SKEW), then as float results (pitch 128).
#include <mma.h>
using namespace nvcuda::wmma;
#ifndef SKEW
#define SKEW 16
#endif
#ifndef CPAD
#define CPAD 0
#endif
__global__ void two_lives(const int4* in, float4* out) {
  extern __shared__ half pool[];
  const int P = 64 + SKEW, Q = 128 + CPAD, t = threadIdx.x, w = t / 32;
  fragment<accumulator, 16, 16, 16, float> c;
  fill_fragment(c, 0);
  for (int rep = 0; rep < 8; ++rep) {
    for (int r = t / 8; r < 64; r += 16) *(int4*)&pool[r * P + t % 8 * 8] = in[rep * 512 + r * 8 + t % 8];
    __syncthreads();
    for (int k = 0; k < 64; k += 16) {
      fragment<matrix_a, 16, 16, 16, half, row_major> a;
      fragment<matrix_b, 16, 16, 16, half, col_major> b;
      load_matrix_sync(a, pool + w * 16 * P + k, P);
      load_matrix_sync(b, pool + (3 - w) * 16 * P + k, P);
      mma_sync(c, a, b, c);
    }
    __syncthreads();
  }
  float* f = (float*)pool;
  for (int n = 0; n < 128; n += 16) store_matrix_sync(f + w * 16 * Q + n, c, Q, mem_row_major);
  __syncthreads();
  for (int r = w; r < 64; r += 4) out[r * 32 + t % 32] = *(float4*)&f[r * Q + t % 32 * 4];
}
