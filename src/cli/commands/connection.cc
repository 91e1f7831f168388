#include "howdah/connection.h"

#include <algorithm>

#include "base/text.h"
#include "cli/findings.h"
#include "ops/options/common.h"

namespace howdah::cli {
namespace {

constexpr std::string_view details = R"(
A connection is a name for a cluster, its settings and an identity; NAME:/path then works in every
command. `add` saves the options under "Cluster". A secret is saved only as the name of a file or a
variable. The file is $HOWDAH_CONNECTIONS, or ~/.config/howdah/connections.yaml.

Examples:
  howdah connection add prod --conf /etc/hadoop/prod --principal etl --keytab etl.keytab
  howdah connection add lab hdfs://lab-namenode:8020 --user etl
  howdah connection add shop postgresql://db/shop --user etl --password-file shop.password
  howdah connection test prod
  howdah list prod:/data
)";

enum class Action : std::uint8_t { add, list, remove, test };

struct ConnectionCommand {
  Action action = Action::list;
  std::string name;
  std::string uri;
  bool replace = false;
};

const Declaration<ConnectionCommand>& declaration() {
  using O = ConnectionCommand;
  static const auto declaration =
      Declaration<O>()
          .add(&O::action,
               {.name = "action",
                .positional = true,
                .required = true,
                .value_name = "ACTION",
                .help = "add, list, remove or test"},
               {{"add", Action::add},
                {"list", Action::list},
                {"remove", Action::remove},
                {"test", Action::test}})
          .add(&O::name, {.name = "name", .positional = true, .help = "The connection's name"})
          .add(&O::uri, {.name = "uri",
                         .positional = true,
                         .help = "For add: the cluster or database (default: fs.defaultFS)"})
          .add(&O::replace,
               {.name = "replace", .help = "For add: replace a connection of that name"});
  return declaration;
}

std::string connection_row(const Message& result) {
  if (result.header("check")) return finding_row(result);
  std::string row;
  if (const auto status = result.header("status")) row = fmt::format("{:<8} ", *status);
  row += fmt::format("{:<12} {}", result.header("name").value_or(""),
                     result.header("uri").value_or(""));
  for (const OptionSpec& spec : client_declaration().specs()) {
    if (const auto value = result.header(spec.name))
      row += fmt::format("  {} {}", spec.name, *value);
  }
  if (const auto settings = result.header("settings")) row += fmt::format("  {}", *settings);
  return terminal_safe(row);
}

void print(Invocation& call, const ListedConnection& listed, std::string_view status) {
  const SavedConnection& connection = listed.connection;
  std::string line;
  JsonWriter json(line);
  json.begin_object().field("name", connection.name);
  if (!connection.uri.empty()) json.field("uri", connection.uri);
  for (const auto& [key, value] : connection.options) json.field(key, value);
  if (!connection.settings.empty()) {
    json.key("settings").begin_object();
    for (const auto& [key, value] : connection.settings) json.field(key, value);
    json.end_object();
  }
  if (!status.empty()) json.field("status", status);
  if (listed.error) json.field("error", *listed.error);
  json.end_object().end_line();
  call.results().write(line);
  call.report().add(1, 0);
}

SavedConnection described_by(const Invocation& call, const ConnectionCommand& command) {
  const ClientOptions options = call.options(client_declaration());
  if (!command.uri.empty() && !options.fs.empty()) {
    fail(ErrorCode::usage, "give URI or --fs, not both");
  }
  if (command.uri.empty() && call.values().contains("uri")) fail(ErrorCode::usage, "URI is empty");
  SavedConnection connection{.name = command.name,
                             .uri = command.uri.empty() ? options.fs : command.uri};
  for (const OptionSpec& spec : client_declaration().specs()) {
    const std::optional<std::string> value = last_value(call.values(), spec.name);
    if (value && spec.name != "fs" && spec.name != "D")
      connection.options.emplace(spec.name, *value);
  }
  for (const std::string& setting : options.settings) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos) fail(ErrorCode::usage, "-D takes key=value");
    connection.settings[std::string(trim(setting.substr(0, equals)))] = setting.substr(equals + 1);
  }
  return connection;
}

void check_usage(const Invocation& call, const ConnectionCommand& command) {
  if (call.values().contains("name") == (command.action == Action::list)) {
    fail(ErrorCode::usage, "{}",
         command.action == Action::list ? "list takes no NAME" : "NAME is missing");
  }
  const auto is_given = [&](const OptionSpec& spec) { return call.values().contains(spec.name); };
  if (command.action != Action::add &&
      (command.replace || !command.uri.empty() ||
       std::ranges::any_of(client_declaration().specs(), is_given))) {
    fail(ErrorCode::usage, "only add takes a URI, --replace or the options of a cluster");
  }
}

void test(Invocation& call, const std::string& name) {
  const auto lower_name = [](const ListedConnection& each) {
    return to_lower(each.connection.name);
  };
  if (!std::ranges::contains(list_connections(), to_lower(name), lower_name)) {
    fail(ErrorCode::not_found, "{} has no connection {}", connections_file(), name);
  }
  print_findings(call, {.path = name + ":"});
}

void run(Invocation& call) {
  const ConnectionCommand command = call.options(declaration());
  check_usage(call, command);
  call.report().path = connections_file();
  switch (command.action) {
    case Action::add:
      print(call, {.connection = add_connection(described_by(call, command), command.replace)},
            "saved");
      break;
    case Action::remove:
      remove_connection(command.name);
      print(call, {.connection = {.name = command.name}}, "removed");
      break;
    case Action::test:
      test(call, command.name);
      break;
    case Action::list:
      for (const ListedConnection& listed : list_connections()) {
        print(call, listed, listed.error ? "failed" : "");
        if (listed.error) call.failed(*listed.error);
      }
  }
}

}  // namespace

Command connection_command() {
  return {.summary = "Add, list, remove or test saved connections",
          .details = details,
          .options = {&declaration().specs()},
          .table_row = connection_row,
          .run = run};
}

}  // namespace howdah::cli
