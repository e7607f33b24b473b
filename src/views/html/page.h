#pragma once

#include <iosfwd>
#include <string_view>

namespace smemsim {

/// A page that its script builds inside `<main>`, from `data` and with the helpers of page*.js.
struct Page {
  std::string_view title;   ///< may be the user's text
  std::string_view style;   ///< CSS beyond page.css
  std::string_view script;  ///< runs after those helpers
  std::string_view json;    ///< becomes the script's `data`; may hold the user's text
};

/// Writes one self-contained file, whose policy forbids the browser to use the network.
void write_page(std::ostream& out, const Page& page);

}  // namespace smemsim
