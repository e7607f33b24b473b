#include "src/cli/input_options.h"

#include "src/support/text.h"

namespace smemsim::cli {

void add_input_options(CommandLine& line) {
  line.section("Input");
  line.list("define,D", "NAME=VALUE",
            "set a parameter of a trace, or a macro of a .cu file; may be repeated");
  line.option("kernel", "NAME", "the kernel to run, by name or launch number");
}

InputOptions read_input_options(const CommandLine& line) {
  InputOptions options;
  for (const std::string& definition : line.texts("define")) {
    const std::size_t equals = definition.find('=');
    options.definitions[std::string(trim(definition.substr(0, equals)))] =
        equals == std::string::npos ? "1" : definition.substr(equals + 1);
  }
  options.kernel = line.text("kernel").value_or("");
  return options;
}

}  // namespace smemsim::cli
