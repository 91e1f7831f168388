// HDFS files as the Store interface wants them.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "hadoop/client/session.h"
#include "store/store.h"

namespace howdah {

// `url` is how errors name the file.

/// `found` is its layout, if that has just been asked for.
std::unique_ptr<Reader> open_hdfs_file(std::shared_ptr<hadoop::Cluster> cluster,
                                       const std::string& path, std::string url,
                                       std::optional<hadoop::FileLayout> found = std::nullopt);

std::unique_ptr<Writer> create_hdfs_file(std::shared_ptr<hadoop::Cluster> cluster,
                                         const std::string& path, std::string url,
                                         CreateOptions options);

std::unique_ptr<Writer> append_to_hdfs_file(std::shared_ptr<hadoop::Cluster> cluster,
                                            const std::string& path, std::string url);

}  // namespace howdah
