#include "src/views/html/page.h"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <ostream>
#include <string>

#include "src/support/text.h"
#include "src/support/unicode.h"

namespace smemsim {
namespace {

constexpr std::string_view kFrame =
#include "page.html.inc"
    ;
constexpr std::string_view kStyle =
#include "page.css.inc"
    ;
constexpr std::string_view kScript =
#include "page.js.inc"
// These use it.
#include "page_saving.js.inc"
#include "page_tips.js.inc"
    ;

std::string as_html_text(std::string_view text) {
  return boost::replace_all_copy(boost::replace_all_copy(printable(text), "&", "&amp;"), "<", "&lt;");
}

/// In JSON a `<` can stand only in a string, where its escape means the same and cannot end the element.
std::string as_script_data(std::string_view json) {
  return boost::replace_all_copy(printable_json(json), "<", "\\u003c");
}

}  // namespace

void write_page(std::ostream& out, const Page& page) {
  out << fmt::format(fmt::runtime(kFrame), fmt::arg("title", as_html_text(page.title)),
                     fmt::arg("shared_style", kStyle), fmt::arg("style", page.style),
                     fmt::arg("data", as_script_data(page.json)), fmt::arg("shared_script", kScript),
                     fmt::arg("script", page.script));
}

}  // namespace smemsim
