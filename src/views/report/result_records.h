#pragma once

#include <optional>

#include "src/sim/result.h"
#include "src/views/report/record.h"

// The keys of the results. docs/results.md explains each; none may be renamed or removed.

namespace smemsim {

/// What the code of all kernels has in common.
KernelCode code_of(const RunResult& run);

/// The figures of a whole run. Its keys do not depend on the input, so runs line up as rows.
Record summary_record(const RunResult& run);

Record record_of(const KernelResult& kernel, std::size_t index, const Prices& prices);
/// JSON holds it as an object named `estimate`.
Record record_of(const Estimate& estimate);
/// The same as columns of a table, each with `estimate_` before its name. None where there is no estimate.
Record estimate_columns(const std::optional<Estimate>& estimate);
/// JSON holds it as an object named `wavefronts_by_kind`.
Record record_of(const WavefrontsByKind& by_kind);
/// The same as columns of a table, each with `_wavefronts` after its name.
Record kind_columns(const WavefrontsByKind& by_kind);
/// Those of a whole run, and its notes on the estimate in one more, with `kBetweenNotes` between them.
Record estimate_columns(const RunResult& run);
inline constexpr std::string_view kBetweenNotes = " | ";
/// The notes that are not shown with the estimate.
std::vector<Note> notes_beside_estimate(const RunResult& run);
Record record_of(const SiteResult& site);
Record record_of(const EngineSiteResult& site);
Record record_of(const ArrayResult& array);
Record record_of(const WarpResult& warp);
Record record_of(const Note& note);
/// Without the values.
Record record_of(const AccessResult& access);

/// `ada`, or `ada (changed)`: for the title of a page, which may be seen without the rest.
std::string chip_title(const std::string& arch, const Changes& changes);

/// The object that the JSON of every command holds as `changes`.
std::string json_object(const Changes& changes);

/// What a lane received, in hex, if anything.
std::optional<std::string> lane_value_text(const AccessResult& access, unsigned lane);

}  // namespace smemsim
