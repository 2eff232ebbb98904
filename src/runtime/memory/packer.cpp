#include "runtime/memory/packer.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "image/tagged_pointer.hpp"
#include "kiln/error.hpp"
#include "support/bits.hpp"

namespace kiln::runtime {
namespace {

using tagged_pointer::first_buffer_tag;

/// A move keeps this much of an address, since a buffer's handle has promised it to its views.
constexpr std::uint64_t alignment = 256;

}  // namespace

Block::Block(Packer& packer, void* its_object, std::uint64_t its_bytes, bool is_fixed)
    : object(its_object), bytes(its_bytes), packer_(packer), is_fixed_(is_fixed) {
  const auto lock = packer_.lock();
  if (packer_.free_tags_.empty()) {
    const std::uint64_t tag = first_buffer_tag + packer_.blocks_.size();
    if (tag == tagged_pointer::tag_limit) throw OutOfMemory("the device has too many buffers");
    packer_.blocks_.push_back(nullptr);
    packer_.free_tags_.push_back(tag);
  }
  tag_ = packer_.free_tags_.back();
  packer_.free_tags_.pop_back();
  packer_.blocks_[tag_ - first_buffer_tag] = this;
}

Block::~Block() {
  const auto lock = packer_.lock();
  packer_.blocks_[tag_ - first_buffer_tag] = nullptr;
  packer_.free_tags_.push_back(tag_);
}

BlockMemory::BlockMemory(BlockPlace place, std::size_t bytes)
    : packer_(place.block->packer_), bytes_(bytes) {
  settle(std::move(place));
}

BlockMemory::~BlockMemory() { settle({}); }

void BlockMemory::settle(BlockPlace place) {
  const auto lock = packer_.lock();
  if (place.block) place.block->residents_.push_back(this);
  if (place_.block) {
    std::erase(place_.block->residents_, this);
    packer_.has_gaps_ |= !place_.block->residents_.empty() && !place.block;
  }
  place_ = std::move(place);
}

std::uint64_t BlockMemory::address() const {
  return tagged_pointer::start_of(place_.block->tag_) + place_.offset;
}

std::uint32_t BlockMemory::granule() const {
  return alignment_after(Memory::granule(), place_.block->bytes);
}

NativePlace BlockMemory::native() const {
  const auto lock = packer_.lock();
  return {place_.block->object, place_.offset};
}

struct Packer::Party {
  std::vector<BlockMemory*> members;
  std::uint64_t bytes = 0;
  bool is_fixed = false;

  static std::uint64_t room_for(const BlockMemory& memory) {
    return round_up(memory.place_.offset % alignment + memory.bytes_, alignment);
  }

  void add(std::span<BlockMemory* const> memories) {
    for (BlockMemory* memory : memories) {
      members.push_back(memory);
      bytes += room_for(*memory);
    }
  }
};

bool BlockMemory::is_as_allocated() const {
  const auto lock = packer_.lock();
  const Block& block = *place_.block;
  return !block.is_fixed_ && block.bytes <= round_up(bytes_, alignment);
}

Packer::Hold::~Hold() {
  for (const Visit& visit : visits_) {
    try {
      visit.memory->packer_.move(*visit.memory, visit.home);
    } catch (const Error&) {
      visit.memory->settle(visit.home);  // The device has failed, and the next wait says so.
    }
  }
}

void Packer::gather(std::span<Memory* const> memories, std::size_t argument_bytes,
                    ShaderNeeds needs, Hold& hold) {
  const bool has_empty_views = std::ranges::find(memories, nullptr) != memories.end();
  const std::size_t taken = (has_empty_views ? 1 : 0) + (needs.may_have_scratch ? 1 : 0);
  const std::size_t most = std::max(most_blocks(argument_bytes), taken + 1) - taken;
  const std::size_t wanted = needs.picks_views ? std::min(most, ShaderNeeds::few_buffers) : most;
  hold.staying_ = std::shared_lock(layout_mutex_);
  if (memories.size() <= wanted || parties_of(memories, false).size() <= wanted) return;

  hold.staying_.unlock();
  hold.moving_ = std::unique_lock(layout_mutex_);
  const auto held = lock();
  if (needs.picks_views) unite(memories);
  // Buffers that already share a block move together if there is room. Otherwise two launches that
  // alternate could move a buffer back and forth for ever.
  std::vector<Party> plan;
  for (const bool with_neighbours : {true, false}) {
    const std::vector<Party> parties = parties_of(memories, with_neighbours);
    std::size_t excess = parties.size() - std::min(parties.size(), most);
    plan = merged(parties, excess);
    if (excess == 0) break;
  }
  for (const Party& party : plan) house(party, party.is_fixed ? &hold.visits_ : nullptr);
  has_gaps_ = true;
}

/// It is not worth a copy in and out at each launch, so fixed memories stay.
void Packer::unite(std::span<Memory* const> memories) {
  std::vector<Party> parties = parties_of(memories, true);
  std::erase_if(parties, [](const Party& party) { return party.is_fixed; });
  std::size_t excess = parties.size();
  for (const Party& party : merged(parties, excess)) house(party, nullptr);
}

/// One for each block that the memories are in, in the order of their first appearance.
std::vector<Packer::Party> Packer::parties_of(std::span<Memory* const> memories,
                                              bool with_neighbours) {
  std::vector<Party> parties;
  std::vector<const Block*> blocks;
  for (Memory* memory : memories) {
    if (memory == nullptr) continue;
    auto* resident = static_cast<BlockMemory*>(memory);
    const Block& block = *resident->place_.block;
    const auto index = static_cast<std::size_t>(std::ranges::find(blocks, &block) - blocks.begin());
    if (index == blocks.size()) {
      blocks.push_back(&block);
      parties.push_back({{}, 0, block.is_fixed_});
    }
    if (!with_neighbours || block.is_fixed_) {
      parties[index].add({&resident, 1});
    } else if (parties[index].members.empty()) {
      parties[index].add(block.residents_);
    }
  }
  return parties;
}

/// Joins the parties that are cheapest to move, and counts `excess` down for each block saved.
std::vector<Packer::Party> Packer::merged(std::span<const Party> parties,
                                          std::size_t& excess) const {
  std::multimap<std::pair<bool, std::uint64_t>, const Party*> by_cost;
  for (const Party& party : parties)
    by_cost.emplace(std::pair(party.is_fixed, party.bytes), &party);

  std::vector<Party> joined;
  const Party* lone = nullptr;  // The first of the next party, until another joins it.
  for (const auto& [cost, party] : by_cost) {
    if (excess == 0) break;
    const Party* open = lone != nullptr || joined.empty() ? lone : &joined.back();
    if (open == nullptr || open->is_fixed != party->is_fixed ||
        open->bytes + party->bytes > largest_block()) {
      lone = party;
      continue;
    }
    if (lone != nullptr) joined.push_back(*std::exchange(lone, nullptr));
    joined.back().add(party->members);
    --excess;
  }
  return joined;
}

void Packer::house(const Party& party, std::vector<Hold::Visit>* visits) {
  const std::shared_ptr<Block> block = create_block(party.bytes);
  std::uint64_t start = 0;
  for (BlockMemory* member : party.members) {
    const BlockPlace home = member->place_;
    move(*member, {block, start + home.offset % alignment});
    if (visits != nullptr) visits->push_back({member, home});
    start += Party::room_for(*member);
  }
}

void Packer::move(BlockMemory& memory, BlockPlace to) {
  const auto held = lock();
  ++moves_;
  copy(to, memory.place_, memory.bytes_);
  memory.settle(std::move(to));
}

void Packer::expose(Memory& memory) {
  auto& resident = static_cast<BlockMemory&>(memory);
  const std::unique_lock moving(layout_mutex_);
  const auto held = lock();
  const Block& block = *resident.place_.block;
  if (!block.is_fixed_ && block.bytes > Party::room_for(resident)) {
    move(resident, {create_block(resident.bytes_), 0});
    has_gaps_ = true;
  }
  resident.place_.block->is_fixed_ = true;
  flush();
}

void Packer::tidy() {
  // It can wait for another time if a launch is under way.
  const std::unique_lock moving(layout_mutex_, std::try_to_lock);
  if (!moving) return;
  const auto held = lock();
  if (!std::exchange(has_gaps_, false)) return;
  std::vector<Party> sparse;
  for (const Block* block : blocks_) {
    if (block == nullptr || block->is_fixed_ || block->residents_.empty()) continue;
    Party party;
    party.add(block->residents_);
    // Only when half is unused, so that all the copying costs no more than the packing did.
    if (party.bytes <= block->bytes / 2) sparse.push_back(std::move(party));
  }
  try {
    for (const Party& party : sparse) house(party, nullptr);
  } catch (const OutOfMemory&) {
    has_gaps_ = true;
  }
}

Block* Packer::block_at(std::uint64_t pointer) const {
  const std::uint64_t tag = tagged_pointer::tag_of(pointer);
  return tag == 0 ? nullptr : blocks_.at(tag - first_buffer_tag);
}

std::shared_ptr<Block> Packer::block_of(const void* object) const {
  for (Block* block : blocks_) {
    if (block != nullptr && block->object == object) return block->weak_from_this().lock();
  }
  return nullptr;
}

}  // namespace kiln::runtime
