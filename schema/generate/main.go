// Command generate writes the JSON Schema and the stage reference to the two files that it is given.
package main

import (
	"bytes"
	"errors"
	"log"
	"os"

	"covpipe/schema"
	"covpipe/stages"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: generate SCHEMA REFERENCE")
	}
	if err := generate(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func generate(schemaPath, referencePath string) error {
	jsonSchema, err := schema.JSONSchema(stages.All())
	if err != nil {
		return err
	}
	var reference bytes.Buffer
	if err := schema.Reference(&reference, stages.All()); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(schemaPath, jsonSchema, 0o666), os.WriteFile(referencePath, reference.Bytes(), 0o666))
}
