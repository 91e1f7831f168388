#include "cli/completion/shells.h"

#include <unistd.h>

#include <array>
#include <csignal>

#include "base/error.h"
#include "cli/completion/candidates.h"
#include "cli/completion/words.h"
#include "ops/options/declaration.h"

namespace howdah::cli {
namespace {

constexpr unsigned patience_in_seconds = 2;

constexpr std::string_view bash_script = R"sh(_howdah() {
  mapfile -d '' -t COMPREPLY < <(
    "${1/#\~\//$HOME/}" __complete bash "${COMP_LINE:0:COMP_POINT}" "$2" </dev/null 2>/dev/null)
  ((${#COMPREPLY[@]} == 1)) || return 0
  case ${COMPREPLY[0]} in
    '') COMPREPLY=() && compopt -o default ;;
    */) compopt -o nospace ;;
  esac
}
complete -F _howdah howdah
)sh";

constexpr std::string_view zsh_script = R"sh(#compdef howdah
_howdah() {
  local line="${(j: :)words[1,CURRENT-1]} $IPREFIX$QIPREFIX$PREFIX" answer
  answer=$(${${(Q)words[1]}/#\~\//$HOME/} __complete zsh "$line" '' </dev/null 2>/dev/null)
  if [[ $answer == $'\0' ]]; then
    compset -P 1 '--*='
    _files
    return
  fi
  local -a found=(${(0)answer})
  compadd -S '' -- ${(M)found:#*/}
  compadd -- ${found:#*/}
  (($#found))
}
if [[ $funcstack[1] == _howdah ]]; then _howdah "$@"; else compdef _howdah howdah; fi
)sh";

constexpr std::string_view fish_script = R"sh(function __howdah_complete
    set -l program (string replace -r '^~/' "$HOME/" -- (commandline -opc)[1])
    set -l line (commandline -pc | string collect)
    set -l found ($program __complete fish "$line" '' </dev/null 2>/dev/null | string split0)
    if test (count $found) = 1 -a -z "$found"
        __fish_complete_path (commandline -ct)
    else if set -q found[1]
        string join0 -- $found | string split0
    end
end
complete -c howdah -f -a '(__howdah_complete)'
)sh";

Shell parse_shell(std::string_view name) {
  return static_cast<Shell>(parse_choice(name, {"bash", "zsh", "fish"}));
}

/// A look-up of a name or a ticket cannot be cancelled, and there is nothing to clean up.
void end_process_soon() {
  std::ignore = std::signal(SIGALRM, [](int) { ::_exit(0); });
  ::alarm(patience_in_seconds);
}

/// `kept` is the line without the tail that bash replaces.
std::string for_bash(std::string_view word, const TypedLine& kept) {
  if (!word.starts_with(kept.words.back())) return {};
  std::string text = quote_for_bash(word.substr(kept.words.back().size()), kept.quote);
  // Bash takes a quote at either end for the one that it adds or has already.
  const char quote = kept.quote == '$' ? '\'' : kept.quote;
  if (quote != 0 && text.starts_with(quote)) text.insert(0, 1, quote);
  if (quote != 0 && text.ends_with(quote)) text += quote;
  return text;
}

}  // namespace

std::string_view completion_script(std::string_view shell) {
  if (shell.empty()) fail(ErrorCode::usage, "write: howdah completion bash|zsh|fish");
  return std::array{bash_script, zsh_script, fish_script}.at(
      std::to_underlying(parse_shell(shell)));
}

void answer_shell(std::string_view shell_name, std::string_view line, std::string_view tail,
                  Output& out) {
  const Shell shell = parse_shell(shell_name);
  if (!line.ends_with(tail)) return;
  end_process_soon();
  const TypedLine typed = split_line(line, shell);
  const TypedLine kept = split_line(line.substr(0, line.size() - tail.size()), shell);
  const Offer print = [&](const std::vector<std::string>& words) {
    for (const std::string& word : words) {
      const std::string text = shell == Shell::bash ? for_bash(word, kept) : word;
      // To fish, a tab starts a description, and what is before it would name another file.
      if (text.empty() || (shell == Shell::fish && text.contains('\t'))) continue;
      out.buffer().append(text).push_back('\0');
    }
    out.flush();
  };
  const Result<bool> offered =
      attempt([&] { return offer_candidates(std::span(typed.words).subspan(1), print); });
  if (!offered.value_or(true)) out.buffer().push_back('\0');
}

}  // namespace howdah::cli
