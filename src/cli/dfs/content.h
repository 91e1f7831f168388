// The bytes of files, for the commands that print or join them.
#pragma once

#include "cli/dfs/shell.h"

namespace howdah::cli::dfs {

/// The setting behind -ignoreCrc.
inline constexpr std::string_view ignore_checksums_key = "howdah.read.ignore-checksums";

/// Gives `sink` all that a descriptor has left.
void pour_descriptor(int fd, const ByteSink& sink);

/// Whether the item is a local pipe or device, which has no length.
bool is_stream(const Item& item);

/// Gives `sink` a file, or a stream, now.
void pour(const Item& item, const ByteSink& sink);

/// Gives `sink` a file in its turn. Small ones are read ahead, side by side.
void pour_in_turn(Shell& shell, const Item& item, const ByteSink& sink);

/// Gives `sink` a file as -text shows it: decompressed, and a SequenceFile as lines.
void pour_as_text(const Item& item, const ByteSink& sink);

}  // namespace howdah::cli::dfs
