#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iostream>
#include <map>

#include "src/cli/input_options.h"
#include "src/frontend/common/kernel_name.h"
#include "src/frontend/cuda/cuda_input.h"
#include "src/frontend/cuda/launch/signature.h"
#include "src/frontend/launches/launch_file.h"
#include "src/support/text.h"
#include "src/views/report/record.h"
#include "src/views/report/text_table.h"

namespace smemsim::cli {
namespace {

using Texts = std::vector<std::string>;

constexpr std::size_t kLongestCell = 70;

Record names_of(const std::string& kernel) {
  return {{"name", kernel}, {"demangled_name", demangled_kernel_name(kernel)}};
}

std::string json_of(const cuda::Declared& declared, Field place) {
  Texts members;
  for (const cuda::Declared& member : declared.members)
    members.push_back(json_of(member, {"offset", member.offset}));
  return fmt::format("{{{}{}}}",
                     json_members({std::move(place),
                                   {"name", declared.name},
                                   {"type", declared.type},
                                   {"bytes", declared.bytes == 0 ? Cell{} : Cell{declared.bytes}}}),
                     members.empty() ? "" : ", \"members\": " + json_list(members));
}

void write_json(const std::vector<cuda::Signature>& kernels, const Texts& templates) {
  Texts items;
  for (const auto& [kernel, parameters] : kernels) {
    Texts listed;
    for (const cuda::Declared& parameter : parameters)
      listed.push_back(json_of(parameter, {"index", listed.size()}));
    items.push_back(
        fmt::format("\n  {{{}, \"parameters\": {}}}", json_members(names_of(kernel)), json_list(listed)));
  }
  Texts names;
  for (const std::string& name : templates) names.push_back(json_string(name));
  std::cout << "{\"kernels\": " << json_list(items, ",") << ",\n \"templates\": " << json_list(names)
            << "}\n";
}

void write_text(const std::vector<cuda::Signature>& kernels, const Texts& templates,
                const std::string& path) {
  std::cout << printable(path) << " has " << counted(kernels.size(), "kernel") << '\n';
  std::map<std::string, unsigned> namesakes;
  for (const cuda::Signature& signature : kernels) ++namesakes[short_kernel_name(signature.kernel)];
  for (const auto& [kernel, parameters] : kernels) {
    const std::string name = short_kernel_name(kernel);
    // Overloads, and names that are too long to demangle, need the mangled name.
    const bool is_ambiguous = name.ends_with("<...>") || (name.back() != '>' && namesakes[name] > 1);
    std::cout << '\n' << printable(name) << (is_ambiguous ? " = " + printable(kernel) : "") << '\n';
    TextTable table("lllr");
    table.add_row({"arg", "name", "type", "bytes"});
    const auto add = [&](const std::string& place, const std::string& prefix,
                         const cuda::Declared& declared) {
      table.add_row({place, prefix + declared.name, shortened(declared.type, kLongestCell),
                     declared.bytes == 0 ? "" : std::to_string(declared.bytes)});
    };
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      add(std::to_string(index), "", parameters[index]);
      for (const cuda::Declared& member : parameters[index].members)
        add(fmt::format("{}+{}", index, member.offset), parameters[index].name + '.', member);
    }
    if (!parameters.empty()) table.write(std::cout);
  }
  if (!templates.empty())
    std::cout << "\nTemplates, of which --kernel 'NAME<ARGUMENTS>' makes any instance\n";
  for (const std::string& name : templates) std::cout << "  " << name << '\n';
}

void write_launches(const std::string& path, const launches::LaunchFile& file, const std::string& wanted,
                    bool as_json) {
  TextTable table("rllrllll");
  table.add_row({"launch", "name", "group", "repeat", "grid", "block", "kernel", "code"});
  Texts items;
  const auto as_text = [](const std::optional<launches::Sizes>& sizes) {
    return sizes ? fmt::to_string(fmt::join(*sizes, ",")) : "";
  };
  for (const std::size_t position : launches::pick_launches(file, wanted, path)) {
    const launches::Launch& launch = file.launches[position];
    const bool is_stored = file.files.contains(launch.code);
    table.add_row({std::to_string(position + 1), launch.name, launch.group, grouped(launch.repeat),
                   as_text(launch.grid), as_text(launch.block),
                   shortened(short_kernel_name(launch.kernel), kLongestCell), is_stored ? "" : launch.code});
    const Record record{{"launch", position + 1},
                        {"launch_name", launch.name},
                        {"group", launch.group},
                        {"repeat", launch.repeat},
                        {"code", launch.code}};
    items.push_back(fmt::format("\n  {{{}, \"grid\": [{}], \"block\": [{}]}}",
                                json_members(record + names_of(launch.kernel)), as_text(launch.grid),
                                as_text(launch.block)));
  }
  if (!as_json) return table.write(std::cout, "");
  std::cout << "{\"kernels\": " << json_list(items, ",") << "}\n";
}

}  // namespace

int kernels_command(Arguments arguments) {
  CommandLine line(
      "kernels",
      {"FILE [OPTION]...",
       "Lists the kernels of CUDA source, PTX, a cubin or its listing, or a program or library, with\n"
       "their parameters. For a .launches file, it lists the launches.",
       {"traces/transpose.ptx", "traces/transpose.cu -D PAD=1 --format json",
        "flip.cuh --kernel 'flip<64>'"}});
  add_input_options(line);
  line.section("Output");
  line.option("arch,a", "NAME", "the chip to compile for");
  line.option("format", "FORMAT", "text (the default) or json");
  if (!line.parse(arguments)) return kDone;

  const std::string path = line.operand("input");
  const bool as_json = line.choice("format", {"text", "json"}) == 1;
  const InputOptions options = line.has("arch") ? read_input_options(line, Config::load(*line.text("arch")))
                                                : read_input_options(line);
  if (const char* const flag = options.blocks ? "--blocks" : options.cuda.first_launch_flag())
    line.fail(fmt::format("{} means nothing here, since nothing is launched", flag));
  TextSource source(path);
  if (launches::is_launch_file(source)) {
    write_launches(path, launches::read_launch_file(std::move(source)), options.kernel, as_json);
    return kDone;
  }
  const std::vector<cuda::Signature> kernels = list_kernels(std::move(source), options);
  const Texts templates =
      cuda::is_source_name(path) && options.kernel.empty() ? cuda::kernel_templates_in(path) : Texts{};
  as_json ? write_json(kernels, templates) : write_text(kernels, templates, path);
  return kDone;
}

}  // namespace smemsim::cli
