#include "src/frontend/input_readings.h"

#include <memory>

#include "src/support/kept_text.h"

namespace smemsim {

InputReadings readings_of(const std::string& path, const InputOptions& options, bool several_times,
                          bool estimate_is_asked) {
  InputOptions whole = options;
  whole.blocks.reset();
  if (!is_pipe(path)) return {input_opener(path, options, false), input_opener(path, whole, false)};
  if (!estimate_is_asked) return {input_opener(path, options, several_times)};
  const auto text = std::make_shared<const KeptText>(path);
  return {[=] { return open_input(text->open(), options); }, [=] { return open_input(text->open(), whole); }};
}

}  // namespace smemsim
