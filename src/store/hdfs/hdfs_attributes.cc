#include "store/hdfs/hdfs_attributes.h"

#include "hadoop/client/file_checksum.h"

namespace howdah {

Future<void> HdfsAttributes::set_times(const std::string& path, std::optional<Timestamp> modified,
                                       std::optional<Timestamp> accessed) {
  return calls_.call(path, [&] { return calls_.namenode().set_times(path, modified, accessed); });
}

Future<void> HdfsAttributes::set_owner(const std::string& path, const std::string& owner,
                                       const std::string& group) {
  return calls_.call(path, [&] { return calls_.namenode().set_owner(path, owner, group); });
}

Future<void> HdfsAttributes::set_mode(const std::string& path, std::uint16_t mode) {
  return calls_.call(path, [&] { return calls_.namenode().set_mode(path, mode); });
}

Future<std::vector<AclEntry>> HdfsAttributes::acl(const std::string& path) {
  return calls_.call(path, [&] { return calls_.namenode().acl(path); });
}

Future<void> HdfsAttributes::set_acl(const std::string& path,
                                     const std::vector<AclEntry>& entries) {
  return calls_.call(path, [&] { return calls_.namenode().set_acl(path, entries); });
}

Future<void> HdfsAttributes::remove_acl(const std::string& path) {
  return calls_.call(path, [&] { return calls_.namenode().remove_acl(path); });
}

Future<std::vector<ExtendedAttribute>> HdfsAttributes::extended_attributes(
    const std::string& path) {
  return calls_.call(path, [&] { return calls_.namenode().extended_attributes(path); });
}

Future<void> HdfsAttributes::set_extended_attribute(const std::string& path,
                                                    const ExtendedAttribute& attribute) {
  return calls_.call(path,
                     [&] { return calls_.namenode().set_extended_attribute(path, attribute); });
}

std::optional<FileChecksum> HdfsAttributes::checksum(const std::string& path, ChecksumMode mode) {
  std::optional<hadoop::WholeChecksum> sum = calls_.run(path, Ancestors::must_exist, [&] {
    return hadoop::checksum_file(calls_.session(), path, mode == ChecksumMode::composite_crc);
  });
  if (!sum) return std::nullopt;
  return FileChecksum{.algorithm = std::move(sum->algorithm),
                      .bytes = std::move(sum->bytes),
                      .is_of_ciphertext = sum->is_encrypted};
}

}  // namespace howdah
