#include "cli/command.h"

namespace howdah::cli {

/// Only its help: Hadoop's shell has flags and a frame of its own, in cli/dfs.
Command dfs_command() {
  return {.summary = "Hadoop's shell, flag for flag",
          .details = R"(
Takes what 'hdfs dfs' takes, and none of howdah's own options:

  howdah dfs [-fs URI] [-conf FILE] [-D KEY=VALUE] -COMMAND [ARGUMENTS]

'howdah dfs -usage' lists the commands, and 'howdah dfs -help ls' describes one.
A link to howdah that is named hdfs or hadoop runs 'hdfs dfs' and 'hadoop fs',
and hands all else to the next program of that name on PATH.

Examples:
  howdah dfs -ls -R /data
  howdah dfs -D dfs.replication=2 -put -f report.csv /data/
  howdah dfs -rm -r '/logs/2026-0[1-6]-*'
)",
          .formats = {}};
}

}  // namespace howdah::cli
