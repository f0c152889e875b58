// Conversation.h: the program's side of one compile. The caller holds the
// library's lock, and knows that the site is loaded unless the copy is stale.
// Invariant: only memory that is still there is read.
#pragma once

#include "runtime/library/Copies.h"
#include "runtime/library/Settings.h"

namespace calltailor::jit {

/// With no copy \p For, the compiler is only to show that it can start.
void sendRequest(Channel &To, Copy *For, const FrozenMemory &Memory,
                 const Settings &Wishes);

/// Answers a message that does not end the request. If \p Declines, the
/// compiler is told nothing, and gives up.
void answer(Channel &To, Copies &Store, const FrozenMemory &Memory,
            bool Declines);

/// For Message::Done. Returns the code, or null if it cannot be made to run.
void *publish(const Channel &From, Copies &Store);

} // namespace calltailor::jit
