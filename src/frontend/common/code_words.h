#pragma once

#include <string>
#include <string_view>

#include "src/frontend/common/kernel.h"

// What all reports say about the code that ran.
namespace smemsim {

/// Such as `machine code for sm_90, with 32 registers a thread`. Empty for a trace that was written by hand.
std::string in_words(const KernelCode& code);

/// The kind with this name among `KernelCode::kNames`; none for any other name.
KernelCode::Kind code_kind_named(std::string_view name);

/// Remarks of sites whose addresses no code of the user's computes, so that they allow only some layouts.
inline constexpr std::string_view kWmmaRemark = "part of a wmma access";
inline constexpr std::string_view kTensorCopyRemark = "through a tensor map";

/// The most static shared memory that a kernel may have, and the most of any kind without an opt-in
/// (documented). ptxas 13.0 takes more only for a target such as sm_90a, and then as much as a block can get.
inline constexpr std::uint32_t kMostStaticBytes = 48 << 10;

/// The ends of a site's stack that its own line does not show, such as `in copy.hpp:92, called from
/// gemm.cu:40`. Empty if there are none.
std::string inlining_of(const Site& site);

}  // namespace smemsim
