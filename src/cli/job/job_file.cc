#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "base/text.h"
#include "cli/job/job.h"
#include "ops/connection/entry.h"
#include "ops/connection/file.h"
#include "ops/options/common.h"

namespace howdah::cli {
namespace {

constexpr std::size_t max_file_size = std::size_t{4} << 20U;
/// Each takes a thread and a pipe.
constexpr std::size_t max_steps = 100;

std::size_t edit_distance(std::string_view one, std::string_view other) {
  std::vector<std::size_t> row(other.size() + 1);
  std::ranges::iota(row, 0);
  for (const char letter : one) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == other[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

bool is_step_name(std::string_view name) {
  return !name.empty() && to_lower(name).find_first_not_of(
                              "abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string::npos;
}

class JobReader {
 public:
  explicit JobReader(const std::string& file) : job_{.file = file} {
    for (const RegisteredCommand& registered : registered_commands()) {
      Command command = registered.make();
      if (command.step.check != nullptr) operations_.emplace(registered.name, std::move(command));
    }
  }

  Job read(const YamlNode& root) && {
    check_version(root);
    require_map(job_.file, root);
    for (const YamlNode& member : root.children) {
      if (member.key == "steps") {
        read_steps(member);
      } else if (member.key == "connections") {
        read_connections(member);
      } else if (member.key != "version" && member.key != "comment") {
        refuse(member,
               unknown_name("key", member.key, {"version", "comment", "connections", "steps"}));
      }
    }
    if (job_.steps.empty()) fail(ErrorCode::configuration, "{}:1: the job has no steps", job_.file);
    job_.secrets = Secrets(texts_);
    return std::move(job_);
  }

 private:
  [[noreturn]] void refuse(const YamlNode& node, std::string_view reason) const {
    throw error_at(job_.file, node, reason);
  }

  /// A later release may have keys that this one lacks, so the version is looked at first.
  void check_version(const YamlNode& root) const {
    const auto version = std::ranges::find(root.children, "version", &YamlNode::key);
    if (version == root.children.end() || version->text == std::to_string(job_format_version))
      return;
    refuse(*version, fmt::format("the version is \"{}\", and this howdah reads version {}",
                                 version->text, job_format_version));
  }

  void read_connections(const YamlNode& connections) {
    require_map(job_.file, connections);
    for (const YamlNode& entry : connections.children) {
      job_.connections.push_back({.connection = from_yaml(entry, job_.file),
                                  .saved_at = fmt::format("{}:{}", job_.file, entry.line)});
    }
  }

  void read_steps(const YamlNode& steps) {
    if (steps.kind != YamlNode::Kind::list) refuse(steps, "steps is a list; start each with '- '");
    if (steps.children.size() > max_steps) {
      refuse(steps, fmt::format("a job has at most {} steps", max_steps));
    }
    for (const YamlNode& node : steps.children) job_.steps.push_back(read_step(node));
  }

  Step read_step(const YamlNode& node) {
    if (node.kind != YamlNode::Kind::map) refuse(node, "a step needs a name and an operation");
    require_map(job_.file, node);
    const auto name = std::ranges::find(node.children, "name", &YamlNode::key);
    Step step{.name = name == node.children.end() ? "without a name" : name->text,
              .line = node.line};
    for (const YamlNode& member : node.children) read_member(step, member);
    if (!is_step_name(step.name)) refuse(node, "a step needs a name of letters, digits, - and _");
    if (const auto twin = std::ranges::find(job_.steps, step.name, &Step::name);
        twin != job_.steps.end()) {
      job_.refuse(step, name->line, fmt::format("line {} has that name already", twin->line));
    }
    if (step.operation.empty()) {
      job_.refuse(
          step, step.line,
          fmt::format("it needs one of {}", fmt::join(std::views::keys(operations_), ", ")));
    }
    return step;
  }

  void read_member(Step& step, const YamlNode& member) {
    if (const auto operation = operations_.find(member.key); operation != operations_.end()) {
      if (!step.operation.empty()) {
        job_.refuse(step, member.line, fmt::format("it is a {} step already", step.operation));
      }
      std::tie(step.operation, step.command) = *operation;
      require_map(job_.file, member);
      const std::vector<OptionSpec> specs = step_options(step.command);
      for (const YamlNode& option : member.children) read_option(step, specs, option);
    } else if (member.key == "from") {
      for (const std::string& text : texts_of(step, member, true)) add_source(step, member, text);
    } else if (member.key == "execution") {
      const std::string text = texts_of(step, member, false).front();
      step.execution =
          static_cast<Execution>(index_in(step, member, "execution", text, execution_names));
    } else if (member.key != "name" && member.key != "comment") {
      std::vector<std::string_view> known{"name", "comment", "execution", "from"};
      std::ranges::copy(std::views::keys(operations_), std::back_inserter(known));
      job_.refuse(step, member.line, unknown_name("key", member.key, known));
    }
  }

  void add_source(Step& step, const YamlNode& from, const std::string& text) const {
    const std::size_t dot = text.find('.');
    Source source{.name = text.substr(0, dot), .line = from.line};
    if (dot != std::string::npos) {
      source.route =
          static_cast<Route>(index_in(step, from, "route", text.substr(dot + 1), route_names));
    }
    step.sources.push_back(std::move(source));
  }

  void read_option(Step& step, const std::vector<OptionSpec>& specs, const YamlNode& option) {
    const auto names =
        specs | std::views::transform(&OptionSpec::name) | std::ranges::to<std::vector>();
    const OptionSpec& spec = specs[index_in(step, option, "option", option.key, names)];
    std::vector<std::string> texts = texts_of(step, option, spec.is_list);
    if (spec.kind == ValueKind::flag && to_lower(texts.front()) == "false") return;
    // These shape the job, so no header can give them.
    if (spec.name == "stdin" || spec.name == "lines") {
      index_in(step, option, "value", to_lower(texts.front()),
               std::array<std::string_view, 2>{"true", "false"});
    } else if (spec.name == "format" || spec.name == "on-error") {
      texts.front() =
          spec.choices[index_in(step, option, spec.name, to_lower(texts.front()), spec.choices)];
    }
    std::ranges::copy(texts, std::back_inserter(texts_));
    step.lines.emplace(option.key, option.line);
    step.values.emplace(option.key, std::move(texts));
  }

  [[nodiscard]] std::vector<std::string> texts_of(const Step& step, const YamlNode& member,
                                                  bool may_be_list) const {
    const bool is_list = may_be_list && member.kind == YamlNode::Kind::list;
    std::vector<std::string> texts;
    for (const YamlNode& item : is_list ? std::span(member.children) : std::span(&member, 1)) {
      if (item.kind != YamlNode::Kind::text) {
        job_.refuse(
            step, member.line,
            fmt::format("{} takes {}; quote a text that YAML reads otherwise, such as 'NULL'",
                        member.key, may_be_list ? "a value or a list" : "one value"));
      }
      texts.push_back(item.text);
    }
    if (texts.empty()) job_.refuse(step, member.line, member.key + " is an empty list");
    return texts;
  }

  // NOLINTNEXTLINE(modernize-use-nodiscard): it is also called for its refusal alone.
  std::size_t index_in(const Step& step, const YamlNode& node, std::string_view what,
                       std::string_view text, std::span<const std::string_view> names) const {
    const auto found = std::ranges::find(names, text);
    if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
    job_.refuse(step, node.line, unknown_name(what, text, std::vector(names.begin(), names.end())));
  }

  Job job_;
  std::map<std::string_view, Command> operations_;
  std::vector<std::string> texts_;
};

}  // namespace

std::string Job::place_of(const Step& step, int line) const {
  return fmt::format("{}:{}: step {}", file, line, step.name);
}

void Job::refuse(const Step& step, int line, std::string_view reason) const {
  fail(ErrorCode::configuration, "{}: {}", place_of(step, line), secrets.hide(reason));
}

std::optional<std::string_view> nearest_name(std::string_view given,
                                             const std::vector<std::string_view>& known) {
  if (known.empty()) return std::nullopt;
  const std::string lower = to_lower(given.substr(0, 100));
  const auto distance = [&](std::string_view name) { return edit_distance(lower, to_lower(name)); };
  const std::string_view nearest = std::ranges::min(known, {}, distance);
  if (distance(nearest) > std::max<std::size_t>(2, nearest.size() / 3)) return std::nullopt;
  return nearest;
}

std::string unknown_name(std::string_view what, std::string_view given,
                         const std::vector<std::string_view>& known) {
  // What looks like no name is not shown, since it may be a secret in the wrong place.
  const bool is_shown = is_step_name(given);
  const std::string start = is_shown ? fmt::format("there is no {} '{}'", what, given)
                                     : fmt::format("there is no such {}", what);
  if (const auto nearest = nearest_name(given, known)) {
    return fmt::format("{}; did you mean '{}'?", start, *nearest);
  }
  return fmt::format("{}; there are {}", start, fmt::join(known, ", "));
}

std::vector<OptionSpec> step_options(const Command& command) {
  std::vector<OptionSpec> specs;
  for (const std::vector<OptionSpec>* own : command.options) {
    std::ranges::copy(*own, std::back_inserter(specs));
  }
  std::ranges::copy(message_declaration().specs(), std::back_inserter(specs));
  if (command.takes_messages) {
    specs.push_back({.name = "stdin",
                     .kind = ValueKind::flag,
                     .help = "Read messages from the job's standard input, or from jsonl rows"});
  }
  std::vector<std::string_view> formats = command.formats;
  // These two are for people, and no step could take them.
  std::erase_if(formats, [](std::string_view name) { return name == "table" || name == "ncdu"; });
  if (!formats.empty()) {
    specs.push_back({.name = "format",
                     .kind = ValueKind::choice,
                     .help = "The form of the results (default: jsonl)",
                     .choices = std::move(formats)});
  }
  return specs;
}

Job read_job(const std::string& file) {
  const Result<std::string> text = attempt([&] { return read_whole_file(file, max_file_size); });
  if (!text) throw Error(ErrorCode::configuration, text.error().message());
  return JobReader(file).read(parse_yaml(*text, file));
}

}  // namespace howdah::cli
