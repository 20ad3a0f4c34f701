/* Our libraries are built with hidden symbols, so that none can take the place
 * of a function in the user's program. EXPORT marks those that are meant to. */
#pragma once

#define EXPORT __attribute__((visibility("default")))
