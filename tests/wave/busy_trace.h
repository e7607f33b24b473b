#pragma once

namespace smemsim::test {

/// Two kernels with conflicts, a retry loop, a barrier, full queues and more blocks than fit at once.
inline constexpr const char* kBusy =
    "kernel first\nblock 96 shared=16000\ngrid 3\n"
    "for i in 0..5\nall st.b32 [8 * tid]\nend\nall bar\nall ld.b64 [8 * (lane / 2)] gap=3\n"
    "kernel second\nblock 64\nall atom.add.u32 [4 * (lane % 16)]\nall ld.b8 [lane] dep=1\n";

}  // namespace smemsim::test
