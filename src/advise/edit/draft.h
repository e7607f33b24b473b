#pragma once

#include <map>
#include <span>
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

  /// False if it serves another use of a buffer that is reused.
  bool covers(const Use& use) const;
  /// False if its rows do.
  bool covers(const View& view) const;
};

/// An edit while it is being made. What cannot be written throws NotEditable.
class Draft {
 public:
  explicit Draft(const SourceCode& code) : code_(code) {}

  void replace(TokenRange old, const std::string& text);
  /// Makes a build with other constants fail where the edit would be wrong for it. The `condition` is tested
  /// after the statement that holds `text`, unless that is a plain number.
  /// Returns false if no test can stand there.
  bool guard(TokenRange text, const std::string& condition);

  /// What a row must be like in other builds, if an edit has its length as a number.
  enum class RowNeed : std::uint8_t { kNone, kNoShorter, kSame };
  /// The source states the length of a row here.
  void note_row(const TileChange& change, TokenRange text) { rows_[&change].spellings.push_back(text); }
  /// Whether the text is made from the same constants as such a statement.
  bool spells_row(const TileChange& change, TokenRange text);
  void fix_row(const TileChange& change, RowNeed need);
  /// Guards each row that the source and the edit do not derive from the same constants everywhere.
  void guard_rows(std::span<const TileChange> changes, const Terms::Changes& constants);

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

  struct Row {
    std::vector<TokenRange> spellings;
    RowNeed need = RowNeed::kNone;
  };

  void put(TokenId near, std::string_view old, std::string text);
  /// From the start of the token's line up to it.
  std::string_view lead_of(TokenId id) const;

  const SourceCode& code_;
  Rewrite rewrite_;
  std::vector<TokenId> places_;
  std::map<std::string, Function> functions_;  ///< by their values
  std::map<const TileChange*, Row> rows_;
};

}  // namespace smemsim::advise
