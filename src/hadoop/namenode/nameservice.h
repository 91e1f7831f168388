#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hadoop/conf/configuration.h"
#include "net/endpoint.h"

namespace howdah::hadoop {

struct NameNodeAddress {
  net::Endpoint rpc;
  /// Such as "http://nn1:9870".
  std::string web;
};

/// The NameNodes behind the authority of an hdfs URI, in the order to try them: those of that one
/// nameservice, or the host itself.
std::vector<NameNodeAddress> find_namenodes(const Configuration& configuration,
                                            std::string_view authority);

}  // namespace howdah::hadoop
