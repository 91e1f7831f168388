"""Everything that is timed. A new peer is a Contestant and a line here."""

from collections.abc import Mapping

from bench.contestant import Contestant
from bench.contestants import (
    block_probes,
    codec_command,
    duckdb,
    file_systems,
    floors,
    go,
    hadoop,
    hdfs_native,
    howdah,
    psql,
    rclone,
    small_probes,
    spark,
    web_probes,
)

_ALL: list[type[Contestant]] = [
    howdah.HowdahCommand,
    howdah.HowdahShell,
    howdah.HowdahJob,
    howdah.HowdahApi,
    howdah.HowdahPython,
    hdfs_native.HdfsNative,
    hdfs_native.HdfsNativeWarm,
    file_systems.HowdahFsspec,
    file_systems.HdfsNativeFsspec,
    hadoop.Shell,
    hadoop.JavaApi,
    hadoop.JavaBatched,
    go.GoClient,
    rclone.Rclone,
    duckdb.DuckDb,
    spark.Spark,
    codec_command.CodecCommand,
    floors.Copy,
    floors.SyncedCopy,
    psql.Psql,
    block_probes.ReadProbe,
    block_probes.WriteProbe,
    web_probes.WebHdfsProbe,
    web_probes.BucketProbe,
    small_probes.SmallProbe,
    small_probes.LocalParquet,
]
CONTESTANTS: Mapping[str, type[Contestant]] = {each.name: each for each in _ALL}
