#include "base/template.h"

#include <algorithm>
#include <iterator>

#include "base/error.h"
#include "base/number_in.h"
#include "base/time.h"

namespace howdah {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view reserved = "<>${}";
constexpr std::size_t max_counter_width = 20;

bool remove_pattern_mark(std::string_view& text) {
  constexpr std::string_view mark = "|pattern";
  if (!text.ends_with(mark)) return false;
  text.remove_suffix(mark.size());
  return true;
}

void append_quoted(std::string& out, std::string_view value, TemplateKind kind) {
  const std::string_view special =
      kind == TemplateKind::glob ? "\\*?[]{},! " : "\\^$.|?*+()[]{}-&# \t\n\r";
  for (const char c : value) {
    if (special.contains(c)) out += '\\';
    out += c;
  }
}

/// The local date and time. A busy stream asks for the same second many times over.
const std::pair<std::string, std::string>& local_digits(Timestamp now) {
  thread_local std::optional<std::chrono::sys_seconds> known;
  thread_local std::pair<std::string, std::string> digits;
  if (const auto second = std::chrono::floor<std::chrono::seconds>(now); known != second) {
    digits = {local_time(now, "%Y%m%d"), local_time(now, "%H%M%S")};
    known = second;
  }
  return digits;
}

/// The length of "scheme://authority" or "name:" at the start of `path`; 0 if it has neither.
std::size_t store_prefix_length(std::string_view path) {
  const std::size_t colon = path.find_first_of(":/");
  if (colon == npos || path[colon] != ':') return 0;
  if (!path.substr(colon).starts_with("://")) return colon + 1;
  return std::min(path.find('/', colon + 3), path.size());
}

/// Whether the part of `path` from `start` to `end` names something below the part before it.
bool leads_down(std::string_view path, std::size_t start, std::size_t end) {
  const std::string_view part = path.substr(start, end - start);
  return !part.empty() && part != "." && part != "..";
}

}  // namespace

Template::Template(std::string_view text, TemplateKind kind) : text_(text), kind_(kind) {
  while (!text.empty()) {
    std::size_t taken = add_placeholder(text);
    if (taken == 0) {
      if (parts_.empty() || parts_.back().source != Source::literal) parts_.emplace_back();
      parts_.back().text += text.front();
      taken = 1;
    }
    text.remove_prefix(taken);
  }
}

/// Adds the placeholder that `rest` starts with and gives its length; 0 if there is none.
std::size_t Template::add_placeholder(std::string_view rest) {
  const bool is_header = rest.starts_with("${") || rest.starts_with("\\${");
  if (!is_header && !(kind_ == TemplateKind::target && rest.starts_with('<'))) return 0;
  const std::size_t start = is_header ? rest.find('{') + 1 : 1;
  const std::size_t end = rest.find(is_header ? '}' : '>');
  if (end == npos || end == start) return 0;
  const std::string_view inside = rest.substr(start, end - start);
  parts_.push_back(is_header ? header_part(inside) : stamp_part(inside));
  return end + 1;
}

Template::Part Template::header_part(std::string_view inside) const {
  Part part{.source = Source::header};
  part.is_pattern = remove_pattern_mark(inside);
  const std::size_t equals = inside.find('=');
  if (equals != npos) part.fallback = inside.substr(equals + 1);
  std::string_view key = inside.substr(0, equals);
  part.is_pattern |= remove_pattern_mark(key);
  if (key.empty() || key.find_first_of(reserved) != npos) {
    fail(ErrorCode::usage, "{}: '{}' cannot name a header; a name is not empty and has none of {}",
         text_, key, reserved);
  }
  part.text = key;
  return part;
}

Template::Part Template::stamp_part(std::string_view inside) const {
  if (inside == "date") return {.source = Source::date};
  if (inside == "time") return {.source = Source::time};
  if (inside == "counter") return {.source = Source::counter};
  if (constexpr std::string_view padded = "counter:"; inside.starts_with(padded)) {
    const auto width = number_in<std::size_t>(inside.substr(padded.size()));
    if (width && *width <= max_counter_width) return {.source = Source::counter, .width = *width};
  }
  fail(ErrorCode::usage,
       "{}: <{}> is unknown; use <counter>, <counter:WIDTH> (up to {}), <date> or <time>", text_,
       inside, max_counter_width);
}

bool Template::uses(Source source) const {
  return std::ranges::contains(parts_, source, &Part::source);
}

bool Template::is_path() const {
  return kind_ == TemplateKind::path || kind_ == TemplateKind::target;
}

void Template::expand(std::string& out, const Message& message, const Stamp& stamp) const {
  out.clear();
  std::vector<Placement> doubtful;
  for (const Part& part : parts_) {
    const std::size_t start = out.size();
    if (!append(out, part, message, stamp)) {
      doubtful.push_back({.part = &part, .start = start, .end = out.size()});
    }
  }
  for (const Placement& value : doubtful) check_path(out, value);
}

/// Returns false for a value that must be checked once the whole path is known.
bool Template::append(std::string& out, const Part& part, const Message& message,
                      const Stamp& stamp) const {
  switch (part.source) {
    case Source::literal:
      out += part.text;
      break;
    case Source::header:
      return append_header(out, part, message);
    case Source::counter:
      fmt::format_to(std::back_inserter(out), "{:0{}}", stamp.counter, part.width);
      break;
    case Source::date:
      out += local_digits(stamp.now).first;
      break;
    case Source::time:
      out += local_digits(stamp.now).second;
      break;
  }
  return true;
}

bool Template::append_header(std::string& out, const Part& part, const Message& message) const {
  const std::optional<std::string_view> header = message.header(part.text);
  if (!header && !part.fallback) {
    fail(ErrorCode::bad_input,
         "{0}: the message has no header '{1}'; add it, or give a default as in ${{{1}=value}}",
         text_, part.text);
  }
  const std::string_view value = header ? *header : *part.fallback;
  if (!is_path()) {
    if (kind_ == TemplateKind::text || part.is_pattern) {
      out += value;
    } else {
      append_quoted(out, value, kind_);
    }
    return true;
  }
  if (header && (value.empty() || value.contains('\0'))) {
    fail(ErrorCode::bad_input, "{}: the header '{}' {}, so it cannot stand in a path", text_,
         part.text, value.empty() ? "is empty" : "holds a NUL character");
  }
  const bool past_store = out.size() > store_prefix_length(out) && out.contains('/');
  out += value;
  return past_store && !value.contains('/') && value.find_first_not_of('.') != npos;
}

void Template::check_path(std::string_view path, const Placement& value) const {
  const auto refuse = [&](std::string_view reason) {
    fail(ErrorCode::bad_input, "{}: the header '{}' is '{}', which {}", text_, value.part->text,
         path.substr(value.start, value.end - value.start), reason);
  };
  const std::string_view fixed =
      parts_.front().source == Source::literal ? parts_.front().text : std::string_view();
  const std::size_t root = store_prefix_length(path);
  const bool may_name_store = fixed.empty() || (fixed.ends_with("://") && fixed != "file://");
  if (value.start < root && !may_name_store) refuse("leads to another store");
  if (parts_.size() == 1 && path.substr(root) == "/") return;

  // Every part that the value fills, starts or ends must lead down. A path may start with "/", and
  // with "./" where the template has no fixed beginning.
  std::size_t start = root;
  if (path.substr(root).starts_with('/')) ++start;
  if (value.start == 0 && value.end > 2 && path.starts_with("./")) start = 2;
  if (start == path.size() && start == root && root > 0) return;
  while (start <= value.end) {
    const std::size_t end = std::min(path.find('/', start), path.size());
    if (end >= value.start && !leads_down(path, start, end)) {
      refuse("gives the path an empty, '.' or '..' part");
    }
    start = end + 1;
  }
}

}  // namespace howdah
