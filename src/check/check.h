#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "src/config/config.h"
#include "src/frontend/open_input.h"

namespace smemsim::check {

enum class Kind : std::uint8_t { kRace, kWarpRace, kOutOfBounds, kUninitialized, kBarrier };
inline constexpr std::array<std::string_view, 5> kKindNames{"race", "warp-race", "out-of-bounds",
                                                            "uninitialized", "barrier"};

constexpr std::string_view name_of(Kind kind) { return kKindNames[static_cast<std::size_t>(kind)]; }

/// One of the places in the program that a finding is about, with a thread that shows it there.
struct Place {
  Location where{};
  std::vector<Location> stack{};     ///< as in `Site`
  std::string text{};                ///< the statement; may be empty
  std::optional<unsigned> thread{};  ///< by its linear index in the block
  std::string action{};              ///< a sentence about that thread
};

struct Finding {
  Kind kind = Kind::kRace;
  std::string kernel{};  ///< empty if the input gives no name
  std::string message{};
  std::string fix{};            ///< the likely one; empty for what is harmless
  std::vector<Place> places{};  ///< one or two; the message is shown at the first
  // Of the first time that it happened.
  std::string launch{};  ///< its name or number, as `--kernel` takes it; empty if it has neither
  std::uint64_t block = 0;
  std::optional<std::int64_t> address{};
  std::string array{};      ///< empty if the input names none there
  std::string element{};    ///< such as `tile[3][17]`
  std::uint64_t count = 1;  ///< of the threads' accesses or arrivals that showed it, at least
};

/// What was checked of the launches of one kernel.
struct Coverage {
  std::string kernel{};
  KernelCode::Kind code = KernelCode::Kind::kNone;
  std::uint64_t launches = 0;
  std::uint64_t blocks = 0;
  std::uint64_t accesses = 0;  ///< of warps, with the bulk copies and wgmma
};

struct Result {
  std::string arch{};
  Changes changes{};
  std::vector<Finding> findings{};
  std::vector<Finding> harmless{};  ///< these would be findings, but for what their messages say
  std::vector<Coverage> kernels{};
  std::vector<Note> notes{};  ///< on what was not checked, guessed or left out
};

/// Finds the races, stray accesses, reads of unwritten memory and bad barriers of every kernel in an input.
/// Bad input throws InputError, unless there are findings by then, which may be its cause.
Result check(const Config& chip, const std::string& path, InputOptions options = {});
Result check(const Config& chip, TextSource source, InputOptions options = {});

}  // namespace smemsim::check
