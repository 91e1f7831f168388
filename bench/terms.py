"""Terms that all contestants share. It imports nothing, because timed processes import it."""

#: The files that Kind.DELETE removes.
DELETE_GLOB = "*.log"
#: How the input of Kind.EXTRACT and Kind.LOAD spells null. Their output leaves the field empty.
NULL = "\\N"
#: How many files a peer moves at once, where it can be told.
THREADS = 16
#: The bytes in each read of Kind.RANDOM_READS.
RANDOM_READ_SIZE = 64 << 10
#: What a job with a database reads or fills. Its first column is `id`, from 1 up.
TABLE = "orders"
#: What rclone calls the object store of a job that has one.
RCLONE_REMOTE = "store"
