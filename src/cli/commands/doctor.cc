#include "cli/findings.h"
#include "ops/doctor/declaration.h"

namespace howdah::cli {
namespace {

constexpr std::string_view details = R"(
Shows the files that were read, where each setting that matters came from, and the identity. Then
asks each NameNode, the DataNodes of one block and the KMS, and says how to mend what it finds. It
writes nothing. Give it the options of the command that fails.

Examples:
  howdah doctor
  howdah doctor /data/events --principal etl --keytab etl.keytab
  howdah doctor prod:
)";

}  // namespace

Command doctor_command() {
  return {
      .summary = "Find out why a cluster does not answer",
      .details = details,
      .options = {&doctor_declaration().specs()},
      .table_row = finding_row,
      .run = [](Invocation& call) { print_findings(call, call.options(doctor_declaration())); }};
}

}  // namespace howdah::cli
