// Pointers stored in memory: a sorted linked list in a local pool, edited through a pointer to
// pointer.
#pragma once

#include <cstdint>

namespace pointer_linked_nodes {

struct Node {
  std::uint32_t key;
  Node* next;
  const std::uint32_t* source;
};

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  Node pool[8];
  Node* head = nullptr;
  for (std::uint32_t n = 0; n < 3u + i % 6u; ++n) {
    const std::uint32_t* source = data + ((i + n * 101u) & 1023u);
    Node** link = &head;
    while (*link != nullptr && (*link)->key < (*source >> 8)) link = &(*link)->next;
    pool[n] = {*source >> 8, *link, source};
    *link = &pool[n];
  }
  for (Node** link = &head; *link != nullptr;) {
    if ((*link)->key % 5u == 0)
      *link = (*link)->next;
    else
      link = &(*link)->next;
  }
  std::uint64_t total = i;
  for (const Node* node = head; node != nullptr; node = node->next)
    total = total * 4099u + *node->source + static_cast<std::uint64_t>(node - pool);
  return total;
}

}  // namespace pointer_linked_nodes
