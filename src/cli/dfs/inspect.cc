// Questions about single entries: -stat, -test and -find.

#include <unistd.h>

#include <algorithm>

#include "base/glob/hadoop_syntax.h"
#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "base/time.h"
#include "cli/dfs/formats.h"
#include "cli/dfs/tree.h"
#include "cli/dfs/verbs.h"
#include "store/hdfs_features.h"

namespace howdah::cli::dfs {
namespace {

std::string stat_field(const Item& item, char letter) {
  const Entry& entry = item.entry;
  const Timestamp time =
      (letter == 'x' || letter == 'X' ? entry.accessed : entry.modified).value_or(Timestamp());
  // clang-format off
  switch (letter) {
    case 'a': return fmt::format("{:o}", mode_of(entry));
    case 'A': return permissions_text(mode_of(entry));
    case 'b': return std::to_string(entry.size);
    case 'F': return item.is_directory() ? "directory" : item.is_file() ? "regular file" : "symlink";
    case 'g': return entry.group;
    case 'n': return std::string(base_name(item.at.path));
    case 'o': return std::to_string(entry.block_size);
    case 'r': return std::to_string(entry.replication.value_or(1));
    case 'u': return entry.owner;
    case 'x': case 'y': return iso_time(time).substr(0, 19).replace(10, 1, " ");
    case 'X': case 'Y': return std::to_string(time.time_since_epoch().count());
    default: return {letter};
  }
  // clang-format on
}

void stat(Shell& shell) {
  Arguments& arguments = shell.arguments;
  const bool recursive = arguments.take_flags({.flags = "R"}).contains("R");
  const std::string format = arguments.words.front().contains('%') ? arguments.take_first() : "%y";
  arguments.take_flags({.flags = "R"});
  const auto print = [&](const Item& item) {
    std::string line;
    for (std::size_t at = 0; at < format.size(); ++at) {
      if (format[at] != '%') {
        line += format[at];
      } else if (++at < format.size()) {
        line += stat_field(item, format[at]);
      }
    }
    shell.print(line + '\n');
  };
  shell.each(
      [&](const Item& item) { walk(shell, item, {.visit = print, .is_recursive = recursive}); });
}

bool may(const Item& item, std::uint8_t rights) {
  const auto features = find_facet<HdfsFeatures>(item.at);
  if (!features) {
    const Location real = real_location(item.at);
    return !is_local(*real.store) || ::access(real.path.c_str(), rights) == 0;
  }
  const Result<void> allowed = (*features)->check_access(features->path, rights).result();
  if (!failed_with(allowed, ErrorCode::permission_denied) &&
      !failed_with(allowed, ErrorCode::not_found)) {
    unwrap(allowed);
  }
  return allowed.has_value();
}

bool passes(const Item& item, char test) {
  if (test == 'r' || test == 'w') return may(item, test == 'r' ? R_OK : W_OK);
  if (test == 's' || test == 'z') return (item.entry.size == 0) == (test == 'z');
  return test == 'e' || (test == 'd' ? item.is_directory() : item.is_file());
}

void test(Shell& shell) {
  const Flags flags = shell.arguments.take_flags({.flags = "e d f s z w r", .most = 1});
  if (flags.size() != 1)
    misuse(flags.empty() ? "No test flag given" : "Only one test flag is allowed");
  const auto check = [&](const Item& item) {
    if (!item.exists || !passes(item, flags.begin()->first.front())) shell.fail_quietly();
  };
  shell.each(check, check);
}

/// One term of find's expression, all of which are joined by "and".
struct Term {
  /// If there is none, the term prints the path and `ending`.
  std::optional<GlobMatcher> name;
  bool ignores_case = false;
  char ending = '\n';
};

std::vector<Term> take_terms(Arguments& arguments) {
  auto& words = arguments.words;
  const auto first =
      std::ranges::find_if(words, [](const std::string& word) { return word.starts_with('-'); });
  Arguments expression{.words = {first, words.end()}};
  words.erase(first, words.end());
  std::vector<Term> terms;
  while (!expression.words.empty()) {
    const std::string word = expression.take_first();
    if (word == "-print" || word == "-print0") {
      terms.push_back({.ending = word == "-print" ? '\n' : '\0'});
    } else if (word == "-name" || word == "-iname") {
      if (expression.words.empty()) refuse(word + " needs a pattern");
      const std::string pattern = expression.take_first();
      const bool ignores_case = word == "-iname";
      const HadoopGlob glob = parse_hadoop_glob(ignores_case ? to_lower(pattern) : pattern);
      terms.push_back({.name = GlobMatcher(glob.tokens), .ignores_case = ignores_case});
    } else if (word != "-a" && word != "-and" && word != "(" && word != ")") {
      refuse("Unexpected argument: " + word);
    }
  }
  if (std::ranges::all_of(terms, [](const Term& term) { return term.name.has_value(); })) {
    terms.emplace_back();
  }
  return terms;
}

void find(Shell& shell) {
  shell.arguments.take_flags({.flags = "L H", .keeps_unknown = true});
  const std::vector<Term> terms = take_terms(shell.arguments);
  if (shell.arguments.words.empty()) shell.arguments.words.emplace_back(".");
  const auto apply = [&](const Item& item) {
    const std::string_view name = base_name(item.at.path);
    for (const Term& term : terms) {
      if (!term.name) {
        shell.print(item.shown + term.ending);
      } else if (!term.name->matches(term.ignores_case ? to_lower(name) : name)) {
        return;
      }
    }
  };
  shell.each([&](const Item& item) { walk(shell, item, {.visit = apply}); });
}

}  // namespace

Verbs inspect_verbs() {
  return {{.name = "stat",
           .synopsis = "[format] <path> ...",
           .help = R"(
Prints a line for each path, by a format that is %y unless given.

%n  name                %F  type              %b  size
%u  owner               %g  group             %r  replicas
%a  mode in octal       %A  mode in letters   %o  block size
%y  last change, UTC    %Y  the same in milliseconds since 1970
%x  last access, UTC    %X  the same in milliseconds since 1970)",
           .run = stat},
          {.name = "test",
           .synopsis = "-[defswrz] <path>",
           .help = R"(
Ends with status 0 if the path exists (-e), is a directory (-d) or a file (-f),
has bytes (-s) or none (-z), or may be read (-r) or written (-w). Else with 1.)",
           .run = test},
          {.name = "find",
           .synopsis = "<path> ... <expression> ...",
           .help = R"(
Tries the terms in order on each path and on all below it, until one is false.
-a or -and may stand between them. If none prints, -print is added.

-name GLOB   true if the name matches
-iname GLOB  the same in either letter case
-print       prints the path and a line end
-print0      prints the path and a NUL)",
           .run = find}};
}

}  // namespace howdah::cli::dfs
