#include <unistd.h>

#include <iostream>

#include "src/cli/input_options.h"
#include "src/cli/input_progress.h"
#include "src/frontend/input_readings.h"
#include "src/frontend/native/trace_writer.h"
#include "src/frontend/sampled_input.h"
#include "src/support/output_file.h"

namespace smemsim::cli {

int convert_command(Arguments arguments) {
  CommandLine line(
      "convert",
      {"INPUT [--output FILE] [OPTION]...",
       "Writes any input as trace lines, one instruction a line, which replay to the same result\n"
       "on every architecture.",
       {"traces/transpose.trace -D PAD=1", "kernelslist.g --kernel 3 --blocks 0 -o block0.trace"}});
  add_input_options(line);
  line.section("Output");
  line.option("arch,a", "NAME", "the chip whose machine code is written, for CUDA source or a binary");
  line.option("output,o", "FILE", "write to FILE, whole or not at all, in place of standard output");
  line.flag("accesses-only",
            "leave out names, arrays, sites, shared sizes, and all notes but those on missing traffic");
  line.flag("steps", "also write the launch's grid and all other instructions, which --estimate needs");
  if (!line.parse(arguments)) return kDone;
  const bool with_steps = line.has("steps");
  if (with_steps && line.has("accesses-only")) line.fail("--steps and --accesses-only contradict each other");

  const std::string input = line.operand("input");
  InputProgress progress;
  const InputOptions options =
      progress.watching(line.has("arch") ? read_input_options(line, Config::load(*line.text("arch")))
                                         : read_input_options(line));
  std::optional<OutputFile> file;
  if (const std::string path = line.text("output").value_or("-"); path != "-") file.emplace(path);
  if (!file && isatty(STDOUT_FILENO) != 0) progress.finish();  // it would mix with the lines
  const auto [open, open_launches] = readings_of(input, options, false, with_steps);
  write_trace(progress.follow(with_steps ? with_sampled_blocks(open(), open_launches()) : open()),
              file ? file->stream() : std::cout,
              with_steps                  ? TraceDetail::kWithSteps
              : line.has("accesses-only") ? TraceDetail::kAccessesOnly
                                          : TraceDetail::kFull);
  if (file) file->commit();
  return kDone;
}

}  // namespace smemsim::cli
