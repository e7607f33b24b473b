#pragma once

#include <map>
#include <string>
#include <vector>

#include "src/advise/address_map.h"
#include "src/advise/edit/rewrite.h"
#include "src/advise/edit/terms.h"
#include "src/advise/region.h"

namespace smemsim::advise {

/// What an edit asks of its reader, the least first.
enum class Form : std::uint8_t { kPitch, kSubscripts };

/// The source has no place where the change could be made. The message says why, as a clause.
struct NotEditable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A new layout for the tiles that share one region.
struct TileChange {
  const Region* region = nullptr;
  AddressMap map{};
  std::vector<const Tile*> tiles{};
};

/// An edit while it is being made. What cannot be written throws NotEditable.
class Draft {
 public:
  explicit Draft(const SourceCode& code) : code_(code) {}

  void replace(TokenRange old, const std::string& text);
  /// Makes a build with other constants fail where the edit would be wrong for it. The `condition` is tested
  /// after the statement that holds `text`, unless that is a plain number.
  void guard(TokenRange text, const std::string& condition);
  /// The name of a function of `i` with this value, which is defined before `use`.
  std::string index_function(const std::string& tile, const std::string& value, TokenId use);

  /// Where the replacements start.
  const std::vector<TokenId>& places() const { return places_; }
  bool has_functions() const { return !functions_.empty(); }
  Rewrite finish();

 private:
  struct Function {
    std::string name;
    std::string tile;
    TokenId before = kNoToken;
  };

  void put(TokenId near, std::string_view old, std::string text);
  /// From the start of the token's line up to it.
  std::string_view lead_of(TokenId id) const;

  const SourceCode& code_;
  Rewrite rewrite_;
  std::vector<TokenId> places_;
  std::map<std::string, Function> functions_;  ///< by their values
};

}  // namespace smemsim::advise
