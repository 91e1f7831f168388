#include "ops/write/declaration.h"

namespace howdah {
namespace {

using namespace std::string_view_literals;

/// A shell makes it hard to type a line end. Any other backslash stays.
std::string unescape(const OptionSpec& /*spec*/, std::string_view text) {
  constexpr std::string_view letters = "nrt0\\";
  constexpr std::string_view bytes = "\n\r\t\0\\"sv;
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool escaped = text[at] == '\\' && at + 1 < text.size() && letters.contains(text[at + 1]);
    result += escaped ? bytes[letters.find(text[++at])] : text[at];
  }
  return result;
}

}  // namespace

const Declaration<WriteStepOptions>& write_declaration() {
  using O = WriteStepOptions;
  static const auto declaration =
      Declaration<O>()
          .add(&O::path, {.name = "path",
                          .kind = ValueKind::path_template,
                          .positional = true,
                          .value_name = "TEMPLATE",
                          .help = "The file to write (default: file:/tmp/file_<counter>.txt)"})
          .add(&O::mode,
               {.name = "mode",
                .help = "create leaves an existing file alone; it and overwrite show the whole "
                        "new content or none (default: the header storage.writeMode, else append)"},
               {{"append", WriteMode::append},
                {"create", WriteMode::create},
                {"overwrite", WriteMode::overwrite}})
          .add(&O::if_exists,
               {.name = "if-exists",
                .help = "What create does about a file that exists (default: fail)"},
               {{"fail", IfExists::fail}, {"skip", IfExists::skip}})
          .add(&O::lines, {.name = "lines",
                           .help = "Make each line of standard input a body; the keys of a JSON "
                                   "line are its headers"})
          .add(&O::body_key, {.name = "body-key",
                              .value_name = "KEY",
                              .help = "The key that holds a message's body (default: body)"})
          .add(&O::body_from, {.name = "body-from",
                               .kind = ValueKind::path_template,
                               .value_name = "PATH",
                               .help = "Take each body from this file, in any store"})
          .add_parsed(&O::separator,
                      {.name = "separator",
                       .help = R"(Write this after each body; \n, \r, \t, \0 and \\ are escapes)"},
                      unescape)
          .add(&O::allow_empty, {.name = "allow-empty",
                                 .help = "Let overwrite replace data with empty standard input"});
  return declaration;
}

}  // namespace howdah
