// Biased locks. The first thread to lock an object writes its bias into the lock word, and from then on enters and
// exits by pushing and popping its own lock stack alone.
//
// A bias is a slot, which leads to the thread, and a generation of that slot. It is live until the thread retires it,
// and is never issued again. A word with a live bias is changed only by whoever has that thread's stack: the thread,
// or a handshake with it. A word with a retired one is an orphan: nobody holds it, and anyone may take it with a CAS.
//
//   Revoking   One object becomes thin for good. If it is held, its oldest entry gets the duty to release it.
//   Retiring   The thread's held locks are revoked and all its others become orphans, with no object visited. This is
//              how a thread exits, and how a batch of objects is rebiased for the price of one handshake.
//
// Each class has an account of the time that its objects' changes of hands have cost, which halves every second. While
// that is small a handshake revokes, then it also retires, and past a limit the class is never biased again.
#pragma once

#include "threads/thread.h"

namespace weft {

// Enters an object whose `word` was fresh or an orphan. False if it is neither, or has changed. The lock stack has
// room. No safepoint.
bool try_enter_unowned(Thread& self, Ref object, uint32_t word);

// Makes a biased word thin, unless the bias is live and another thread's. No safepoint.
bool try_revoke_bias(Thread& self, Ref object);
// The word is not biased to that thread afterwards. A safepoint.
void revoke_foreign_bias(Thread& self, Ref object);

}  // namespace weft
