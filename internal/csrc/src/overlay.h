/* Protects folders from the tests that a server runs. */
#pragma once

/* cover_folders gives this process and its children their own view of the folders: it begins as they
 * are, and keeps all changes in memory. An empty folder is needed for those. The last folder
 * may lie within another, and is then an exception to it. The result is an errno, or 0. */
int cover_folders(char **folders, const char *changes);
