#include "src/frontend/cuda/launch/arguments.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "src/frontend/cuda/launch/parameter_use.h"
#include "src/frontend/cuda/source/declarator.h"
#include "src/support/error.h"
#include "src/support/text.h"

namespace smemsim::cuda {
namespace {

/// What an option's `2`, `rows`, `0+16` or `job.rows` stands for.
struct Place {
  std::size_t position = 0;
  std::optional<std::uint64_t> offset{};  ///< of a part

  bool operator==(const Place&) const = default;
};

/// An option for a place, as typed.
struct Given {
  std::optional<Place> place;  ///< none for a variable
  std::string name;
  std::string text;
};

/// Writes a value into a parameter. Where it has gaps, this closes those that the value fills.
void put(Buffer& parameter, std::uint64_t offset, const std::vector<std::uint8_t>& bytes) {
  parameter.bytes.resize(std::max(parameter.bytes.size(), offset + bytes.size()));
  parameter.size = std::max<std::uint64_t>(parameter.size, parameter.bytes.size());
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    parameter.bytes[offset + i] = bytes[i];
    if (offset + i < parameter.gaps.size()) parameter.gaps[offset + i] = kKnown;
  }
}

void append_bits(std::vector<std::uint8_t>& bytes, std::uint64_t bits, unsigned count) {
  for (unsigned i = 0; i < count; ++i, bits >>= 8) bytes.push_back(bits & 0xff);
}

/// Reads `hex:BYTES`, or a list of fields that starts at `offset`. Each is of the type `plain`, unless
/// `TYPE:` before it gives it another size and alignment.
std::vector<std::uint8_t> read_fields(const std::string& text, Type plain, std::uint64_t offset,
                                      const std::string& where) {
  if (text.starts_with(kHex)) return read_buffer(text, 0, where).bytes;
  std::vector<std::uint8_t> bytes;
  for (const std::string& field : split(text, ',')) {
    const std::size_t colon = field.find(':');
    const auto type = colon == std::string::npos ? plain : parse_type(field.substr(0, colon));
    const auto bits = type && type->bits <= 64 ? parse_value(field.substr(colon + 1), *type) : std::nullopt;
    if (!type || !bits) {
      throw InputError(
          {where},
          fmt::format("{} is not {} of {} bits{}", in_quotes(field),
                      plain.is_real() ? "a number" : "an integer", type.value_or(plain).bits,
                      field.find('=') == std::string::npos ? "" : "; each argument needs its own --arg"));
    }
    if (!bytes.empty()) bytes.resize(aligned(offset + bytes.size(), type->bytes()) - offset);
    append_bits(bytes, *bits, type->bytes());
  }
  return bytes;
}

/// A vector such as `int2` is given number by number, as the fields of an unknown structure are.
Type type_of(const Declared* member) {
  constexpr Type kField{Type::Kind::kBits, 32};
  if (member == nullptr) return kField;
  const auto bits = static_cast<std::uint8_t>(8 * member->bytes);
  const std::string& type = member->type;
  if (type.ends_with("bfloat16")) return {Type::Kind::kBfloat, bits};
  if (type.ends_with("float") || type.ends_with("double") || type.ends_with("half"))
    return {Type::Kind::kFloat, bits};
  return std::isdigit(static_cast<unsigned char>(type.back())) != 0 ? kField
                                                                    : Type{Type::Kind::kUnsigned, bits};
}

/// The address of what a place in a constant bank shows; 0 if that is no parameter or variable.
std::uint64_t out_of_bank(const Program& program, std::uint64_t address) {
  for (std::size_t i = 0; i < program.globals.size(); ++i) {
    const GlobalVariable& variable = program.globals[i];
    const std::uint64_t within =
        address - region::start(region::kConstantBanks) - variable.bank_offset.value_or(0);
    if (variable.bank_offset && within < variable.declared->bytes)
      return region::start(region::kFirstVariable + i) + within;
  }
  return 0;
}

class Binder {
 public:
  Binder(Program& program, const Program* ptx, const CudaOptions& options, const Signature& signature)
      : program_(program),
        ptx_(program.is_machine_code() ? ptx : &program),
        options_(options),
        declared_(signature.parameters),
        parameters_(program.kernel->parameters.size()),
        buffers_(program.globals.size() + parameters_) {
    declared_.resize(parameters_);
  }

  std::vector<Buffer> bind() && {
    for (const auto& [name, text] : options_.stored_arguments) take_argument(name, text);
    for (const auto& [position, text] : options_.arguments) take_argument(std::to_string(position), text);
    for (const auto& [name, text] : options_.named_arguments) take_argument(name, text);
    for (const auto* const descriptions : {&options_.stored_buffers, &options_.buffers}) {
      for (const auto& [name, text] : *descriptions) take_buffer(name, text);
    }
    for (std::size_t i = 0; i < program_.globals.size(); ++i)
      i < parameters_ ? bind_parameter(i) : bind_variable(i);
    for (std::size_t i = 0; i < parameters_; ++i) bind_inner_pointers(i);
    for (const auto& [place, name, description] : described_) {
      if (std::ranges::count(names_, name) > 0) continue;
      throw InputError({"--buffer " + printable(name)},
                       fmt::format("the kernel has no such pointer or variable; it has {}{}",
                                   names_.empty() ? "none" : fmt::to_string(fmt::join(names_, ", ")),
                                   suggestion(name, parameter_names())));
    }
    return std::move(buffers_);
  }

 private:
  const Variable& compiled(std::size_t position) const { return *program_.globals[position].declared; }

  bool is_variable(const std::string& name) const {
    return std::any_of(
        program_.globals.begin() + parameters_, program_.globals.end(),
        [&](const GlobalVariable& variable) { return plain_variable_name(variable.declared->name) == name; });
  }

  std::vector<std::string> parameter_names() const {
    std::vector<std::string> names;
    for (const Declared& parameter : declared_) {
      if (parameter.name.empty()) continue;
      names.push_back(parameter.name);
      for (const Declared& member : parameter.members) names.push_back(parameter.name + '.' + member.name);
    }
    return names;
  }

  std::optional<Place> place_of(std::string_view name) const {
    const std::string_view whole = trim(name.substr(0, name.find_first_of("+.")));
    const std::size_t position = parse_unsigned(whole).value_or(
        std::ranges::find(declared_, whole, &Declared::name) - declared_.begin());
    if (whole.empty() || position >= parameters_) return std::nullopt;
    const std::size_t mark = name.find_first_of("+.");
    if (mark == name.npos) return Place{position};
    const std::string_view part = trim(name.substr(mark + 1));
    const std::vector<Declared>& members = declared_[position].members;
    const auto member = std::ranges::find(members, part, &Declared::name);
    if (name[mark] == '.')
      return member == members.end() ? std::nullopt : std::optional(Place{position, member->offset});
    const std::optional<std::uint64_t> offset = parse_unsigned(part);
    return offset && *offset < compiled(position).bytes ? std::optional(Place{position, offset})
                                                        : std::nullopt;
  }

  const Declared* member_at(std::size_t position, std::uint64_t offset) const {
    for (const Declared& member : declared_[position].members) {
      if (offset - member.offset < member.bytes) return &member;
    }
    return nullptr;
  }

  void take_argument(const std::string& name, const std::string& text) {
    if (const std::optional<Place> place = place_of(name)) return arguments_.push_back({place, name, text});
    const std::vector<std::string> names = parameter_names();
    std::string known = fmt::format("the kernel has {}, numbered from 0", counted(parameters_, "parameter"));
    if (const std::optional<Place> whole = place_of(name.substr(0, name.find('+')))) {
      known = "this parameter has only " + counted(compiled(whole->position).bytes, "byte");
    } else if (!parse_unsigned(name)) {
      known += names.empty()
                   ? "; their names are unknown without the source and -lineinfo"
                   : fmt::format(", with the names {}{}", fmt::join(names, ", "), suggestion(name, names));
    }
    throw InputError({"--arg " + printable(name)}, known);
  }

  /// It replaces an earlier one for the same pointer or variable.
  void take_buffer(const std::string& name, const std::string& text) {
    const std::optional<Place> place = is_variable(name) ? std::nullopt : place_of(name);
    std::erase_if(described_,
                  [&](const Given& given) { return place ? given.place == place : given.name == name; });
    described_.push_back({place, name, text});
  }

  /// Replaces `buffer` if the user has described it. `name` is the one for messages.
  void offer(const std::string& name, const Given* given, const std::string& what, Buffer& buffer) {
    names_.push_back(given == nullptr ? name : given->name);
    if (given == nullptr) {
      buffer.beyond =
          program_.causes.add(fmt::format("{0}; supply it with --buffer {1}=FILE, or seeded random values "
                                          "with --buffer {1}=random:TYPE:LOW..HIGH",
                                          what, name));
      return;
    }
    buffer =
        read_buffer(given->text, options_.seed.value_or(1) << 16 | names_.size(), "--buffer " + given->name);
    buffer.beyond = program_.causes.add(fmt::format("memory outside what --buffer {} supplies", given->name));
  }

  const Given* pointer_at(std::size_t position, std::optional<std::uint64_t> offset) const {
    const auto given = std::ranges::find(described_, Place{position, offset}, &Given::place);
    return given == described_.end() ? nullptr : &*given;
  }

  /// Lets a parameter's bytes from `offset` on point to the region of `buffers_[target]`.
  void point(std::size_t position, std::uint64_t offset, std::size_t target) {
    std::vector<std::uint8_t> bytes;
    append_bits(bytes, region::start(region::kFirstVariable + target), sizeof(std::uint64_t));
    put(buffers_[position], offset, bytes);
  }

  /// Each part of a structure has its own cause for being unknown, so that a message can name it.
  void open_gaps(std::size_t position) {
    Buffer& value = buffers_[position];
    value.gaps.resize(compiled(position).bytes);
    for (std::uint64_t offset = value.size; offset < value.gaps.size(); ++offset) {
      const Declared* const member = member_at(position, offset);
      if (member == nullptr && !declared_[position].members.empty()) continue;  // padding
      const std::uint64_t first = member != nullptr ? member->offset : offset - offset % kWordBytes;
      const std::uint64_t end =
          std::min(first + (member != nullptr ? member->bytes : kWordBytes), value.gaps.size());
      value.gaps[offset] = program_.causes.add(
          fmt::format("bytes {1} to {2} of argument {0}{3}; give them with --arg {0}+{1}=VALUE", position,
                      first, end - 1, member != nullptr ? " (" + member->name + ')' : ""));
    }
    value.size = value.gaps.size();
  }

  void set_argument(const Given& given) {
    const auto& [position, part] = *given.place;
    const Variable& parameter = compiled(position);
    Buffer& value = buffers_[position];
    value.option = "--arg " + given.name;
    const Type plain = part                 ? type_of(member_at(position, *part))
                       : parameter.is_array ? type_of(nullptr)
                                            : parameter.type;
    const std::vector<std::uint8_t> bytes = read_fields(given.text, plain, part.value_or(0), value.option);
    if (part.value_or(0) + bytes.size() > parameter.bytes)
      throw InputError({value.option}, "this parameter has only " + counted(parameter.bytes, "byte"));
    if (part && value.gaps.empty()) open_gaps(position);
    put(value, part.value_or(0), bytes);
    if (program_.globals[position].has_open_type && given.text.find_first_of(".:x") == std::string::npos) {
      value.remark =
          "was read as an integer, since the machine code does not show its type; write a point, as in "
          "2.0, for a floating-point number";
    }
  }

  void bind_parameter(std::size_t position) {
    const Variable& parameter = compiled(position);
    Buffer& value = buffers_[position];
    value.beyond = program_.causes.add(fmt::format("argument {0}; give it with --arg {0}=VALUE", position));
    for (const Given& given : arguments_) {
      if (given.place->position == position) set_argument(given);
    }
    const bool is_given = value.size != 0;
    if (parameter.is_array && value.gaps.empty() && value.size < parameter.bytes) open_gaps(position);
    if (parameter.bytes != sizeof(std::uint64_t) || parameter.type.is_real()) return;
    const Given* const contents = pointer_at(position, std::nullopt);
    const bool is_pointer =
        parameter.is_pointer || (ptx_ != nullptr && !is_given && is_used_as_pointer(*ptx_, position));
    // A buffer takes the place of an address that a launch file has stored.
    if (contents == nullptr && (is_given || !is_pointer)) return;
    const std::size_t target = program_.globals.size() + position;
    point(position, 0, target);
    offer(std::to_string(position), contents, fmt::format("the data that argument {} points to", position),
          buffers_[target]);
  }

  /// Those in a structure: the ones that have a `--buffer`, and the ones that its declaration shows.
  void bind_inner_pointers(std::size_t position) {
    std::set<std::uint64_t> offsets;
    for (const Given& given : described_) {
      if (given.place && given.place->position == position && given.place->offset)
        offsets.insert(*given.place->offset);
    }
    for (const Declared& member : declared_[position].members) {
      if (member.is_pointer() && buffers_[position].byte_at(member.offset).cause != kKnown)
        offsets.insert(member.offset);
    }
    for (const std::uint64_t offset : offsets) {
      const Declared* const member = member_at(position, offset);
      if (offset % sizeof(std::uint64_t) != 0 || offset + sizeof(std::uint64_t) > compiled(position).bytes ||
          (member != nullptr && member->bytes != sizeof(std::uint64_t)))
        continue;
      if (buffers_[position].gaps.empty()) open_gaps(position);
      point(position, offset, buffers_.size());
      const std::string name = fmt::format("{}+{}", position, offset);
      offer(
          name, pointer_at(position, offset),
          fmt::format("the data that {} of argument {} points to",
                      member != nullptr ? in_quotes(member->name) : fmt::format("byte {}", offset), position),
          buffers_.emplace_back());
    }
  }

  /// A variable without an initial value is one that the host fills.
  void bind_variable(std::size_t index) {
    const GlobalVariable& variable = program_.globals[index];
    const std::string name = plain_variable_name(variable.declared->name);
    if (variable.declared->initial)
      buffers_[index] = {variable.initial,
                         std::max<std::uint64_t>(variable.declared->bytes, variable.initial.size())};
    // The assembler's own tables have no name that a user could give.
    if (name.starts_with('.')) return;
    const auto given = std::ranges::find(described_, name, &Given::name);
    offer(name, given == described_.end() ? nullptr : &*given, "the variable " + in_quotes(name),
          buffers_[index]);
  }

  Program& program_;
  const Program* ptx_;  ///< null for machine code that came without
  const CudaOptions& options_;
  std::vector<Declared> declared_;
  std::size_t parameters_;
  std::vector<Given> arguments_;    ///< a later one overwrites an earlier one
  std::vector<Given> described_;    ///< by --buffer
  std::vector<Buffer> buffers_;     ///< by region
  std::vector<std::string> names_;  ///< that --buffer accepts
};

}  // namespace

std::vector<Buffer> bind_arguments(Program& program, const Program* ptx, const CudaOptions& options,
                                   const Signature& signature) {
  return Binder(program, ptx, options, signature).bind();
}

Memory::Contents contents_of(const Program& program, std::vector<Buffer>& buffers, DeviceView* device) {
  return [&program, &buffers, device](std::uint64_t address, unsigned loaded_bytes) {
    if (region::of(address) == region::kConstantBanks) address = out_of_bank(program, address);
    if (const std::optional<Datum> byte = device != nullptr ? device->byte_at(address) : std::nullopt)
      return *byte;
    const std::uint64_t index = region::of(address) - region::kFirstVariable;
    if (index >= buffers.size()) return Datum{0, kOutsideBuffers};
    const std::uint64_t offset = address - region::start(region::of(address));
    if (loaded_bytes != 0) buffers[index].watch_load(offset, loaded_bytes);
    return buffers[index].byte_at(offset);
  };
}

}  // namespace smemsim::cuda
