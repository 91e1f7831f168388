#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace howdah::hadoop {

struct Block {
  std::string pool;
  std::uint64_t id = 0;
  /// The generation stamp. It rises whenever a pipeline is rebuilt, which disowns stale replicas.
  std::uint64_t stamp = 0;
  std::uint64_t length = 0;
};

struct Token {
  std::string identifier;
  std::string password;
  std::string kind;
  std::string service;
};

/// A DataNode, with the storage on it that holds or will hold one block.
struct Replica {
  std::string ip;
  std::string host;
  /// What identifies the DataNode.
  std::string uuid;
  std::uint16_t transfer_port = 0;
  std::uint16_t web_port = 0;
  std::uint16_t rpc_port = 0;
  std::string rack;
  std::int32_t storage_type = 1;  // Disk.
  std::string storage_id;
};

struct LocatedBlock {
  Block block;
  /// In the file. Any block may be short, so this cannot be computed.
  std::uint64_t offset = 0;
  /// Nearest first.
  std::vector<Replica> replicas;
  Token token;
  /// For an erasure-coded group: which of its blocks each replica is, and the token for that.
  std::vector<std::uint8_t> indices;
  std::vector<Token> tokens;
};

}  // namespace howdah::hadoop
