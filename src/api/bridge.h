#pragma once

#include <smemsim/smemsim.h>

#include <mutex>
#include <sstream>

#include "models/chip/legality.h"
#include "src/config/config.h"
#include "src/frontend/input_readings.h"
#include "src/sim/result.h"

// Between the public types, in smemsim::api, and the internal ones of the same names, in smemsim.

namespace smemsim::api {

struct Chip {
  smemsim::Config config;

  static const smemsim::Config& of(const Config& handle) { return handle.chip_->config; }
};

/// Runs `work`, and turns what the user can mend into the one public error.
template <class Work>
auto with_public_errors(const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw Error(error.what());
  } catch (const MachineError& error) {
    throw Error(error.what());
  } catch (const ProgramFault& fault) {
    throw Error(fault.what());
  }
}

/// What messages and sites call an input that is held in memory.
inline constexpr const char* kTextName = "<text>";

/// Held while an input is worked on. A process has one scheduler of SystemC, and one table of compilers.
std::unique_lock<std::mutex> take_turn();

/// What `write` sends to a stream, whatever locale the caller has made the global one.
template <class Write>
std::string text_from(const Write& write) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  write(out);
  return std::move(out).str();
}

InputOptions input_options(const Options& options, const Config& config);

/// `text` must outlive them.
InputReadings readings_of_text(std::string_view text, const InputOptions& options);

/// Throws Error if there is none of that name.
Operation operation_named(std::string_view name);

Totals public_totals(const smemsim::Totals& totals);
Estimate public_estimate(const smemsim::Estimate& estimate);
std::vector<Note> public_notes(const std::vector<smemsim::Note>& notes);

}  // namespace smemsim::api
