/* A fuzz target that parses and prints with cJSON. */
#include <stdint.h>
#include <stdlib.h>

#include "cJSON.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  cJSON *value = cJSON_ParseWithLength((const char *)data, size);
  if (!value) return 0;
  free(cJSON_Print(value));
  free(cJSON_PrintUnformatted(value));
  cJSON_Delete(value);
  return 0;
}
