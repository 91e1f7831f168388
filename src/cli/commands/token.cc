#include <array>

#include "base/text.h"
#include "cli/invocation.h"
#include "ops/token/declaration.h"

namespace howdah::cli {
namespace {

constexpr std::string_view details = R"(
A process that finds FILE in $HADOOP_TOKEN_FILE_LOCATION needs no Kerberos ticket. Whoever can read
FILE can act as its owner, so it is written for the owner alone. No action prints a token's secret.

Examples:
  howdah token get job.token --principal etl --keytab etl.keytab
  HADOOP_TOKEN_FILE_LOCATION=job.token howdah list /data
  howdah token renew job.token
)";

enum class Action : std::uint8_t { get, renew, cancel, show };

struct TokenCommand {
  Action action = Action::show;
};

const Declaration<TokenCommand>& action_declaration() {
  static const auto declaration = Declaration<TokenCommand>().add(
      &TokenCommand::action,
      {.name = "action",
       .positional = true,
       .required = true,
       .value_name = "ACTION",
       .help = "get (add a new token to FILE), renew, cancel or show (its tokens)"},
      {{"get", Action::get},
       {"renew", Action::renew},
       {"cancel", Action::cancel},
       {"show", Action::show}});
  return declaration;
}

std::string token_row(const Message& result) {
  std::string row;
  if (const auto status = result.header("status")) row = fmt::format("{:<10} ", *status);
  row += fmt::format("{}  {}", result.header("kind").value_or("-"),
                     result.header("service").value_or("-"));
  for (const std::string_view key : {"owner", "renewer", "expires", "renewable_until"}) {
    if (const auto value = result.header(key)) row += fmt::format("  {} {}", key, *value);
  }
  return terminal_safe(row);
}

void print(Invocation& call, const TokenInfo& token, const TokenResult* result) {
  constexpr std::array statuses{"issued", "renewed", "cancelled", "skipped", "failed"};
  std::string line;
  JsonWriter json(line);
  json.begin_object();
  if (result != nullptr) json.field("status", statuses.at(std::to_underlying(result->status)));
  json.field("kind", token.kind)
      .field("service", token.service)
      .field_or_null("owner", token.owner)
      .field_or_null("renewer", token.renewer)
      .field_or_null("real_user", token.real_user)
      .field("sequence", token.sequence)
      .field("issued", token.issued)
      .field("expires", token.expires)
      .field("renewable_until", token.renewable_until);
  if (result != nullptr && result->error) json.field("error", *result->error);
  json.end_object().end_line();
  call.results().write(line);
}

void run(Invocation& call) {
  const Action action = call.options(action_declaration()).action;
  const TokenOptions options = call.options(token_declaration());
  call.report().path = options.file;
  const OnToken on_token = [&](const TokenResult& result) {
    print(call, result.token, &result);
    if (result.error) {
      call.failed(*result.error);
    } else if (result.status != TokenStatus::skipped) {
      call.report().add(1, 0);
    }
  };
  switch (action) {
    case Action::get:
      return get_tokens(call.client(), options, on_token);
    case Action::renew:
      return renew_tokens(call.client(), options, on_token);
    case Action::cancel:
      return cancel_tokens(call.client(), options, on_token);
    case Action::show:
      if (!options.clusters.empty() || !options.renewer.empty() || options.file_format) {
        fail(ErrorCode::usage, "show takes no --cluster, --renewer or --file-format");
      }
      for (const TokenInfo& token : show_tokens(options.file)) {
        print(call, token, nullptr);
        call.report().add(1, 0);
      }
  }
}

}  // namespace

Command token_command() {
  return {.summary = "Get, renew, cancel or show delegation tokens",
          .details = details,
          .options = {&action_declaration().specs(), &token_declaration().specs()},
          .table_row = token_row,
          .run = run};
}

}  // namespace howdah::cli
