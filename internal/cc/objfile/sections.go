package objfile

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"strings"
)

// object is the loaded sections of an ELF object, by their numbers in the file.
type object struct {
	machine  elf.Machine
	sections []section
	symbols  []symbol
}

type section struct {
	*elf.SectionHeader
	// data has zeros in the places that relocations fill.
	data        []byte
	relocations []relocation
	// symbols are those that name a place in it.
	symbols []*symbol
}

type symbol struct {
	name        string
	bind        elf.SymBind
	kind        elf.SymType
	visibility  elf.SymVis
	section     int
	value, size uint64
	// common marks a variable that has no section until it is linked.
	common bool
}

type relocation struct {
	offset uint64
	kind   uint32
	target *symbol
	addend int64
}

const withAddends = elf.SHT_RELA //nolint:misspell // ELF spells it so.

var errDamaged = errors.New("the object is damaged")

func readObject(content []byte) (*object, error) {
	file, err := elf.NewFile(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	if file.Type != elf.ET_REL {
		return nil, errors.New("it is no object")
	}
	o := &object{machine: file.Machine, sections: make([]section, len(file.Sections))}
	tables := map[elf.SectionType]*section{}
	for i, s := range file.Sections {
		o.sections[i].SectionHeader, tables[s.Type] = &s.SectionHeader, &o.sections[i]
		if s.Type != elf.SHT_NOBITS && s.Type != elf.SHT_NULL {
			if s.Offset > uint64(len(content)) || s.FileSize > uint64(len(content))-s.Offset {
				return nil, errDamaged
			}
			o.sections[i].data = content[s.Offset : s.Offset+s.FileSize]
		}
	}
	if err := o.readSymbols(file, cmp.Or(tables[elf.SHT_SYMTAB_SHNDX], &section{}).data); err != nil {
		return nil, err
	}
	for _, s := range o.sections {
		if (s.Type == withAddends || s.Type == elf.SHT_REL) && int(s.Info) < len(o.sections) && o.sections[s.Info].isLoaded() {
			if err := o.readRelocations(file, s, &o.sections[s.Info]); err != nil {
				return nil, err
			}
		}
	}
	return o, nil
}

// readSymbols takes the table of section numbers that an object has once those no longer fit in 16 bits.
func (o *object) readSymbols(file *elf.File, wideNumbers []byte) error {
	listed, err := file.Symbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return err
	}
	o.symbols = make([]symbol, len(listed)+1) // The list leaves out the first symbol, which is empty.
	for i, s := range listed {
		own := &o.symbols[i+1]
		*own = symbol{name: s.Name, bind: elf.ST_BIND(s.Info), kind: elf.ST_TYPE(s.Info), value: s.Value, size: s.Size}
		own.visibility = elf.ST_VISIBILITY(s.Other)
		switch at := 4 * (i + 1); {
		case s.Section == elf.SHN_XINDEX && at+4 <= len(wideNumbers):
			own.section = int(file.ByteOrder.Uint32(wideNumbers[at:]))
		case s.Section < elf.SHN_LORESERVE:
			own.section = int(s.Section)
		}
		own.common = s.Section == elf.SHN_COMMON
		if own.section >= len(o.sections) {
			return errDamaged
		}
		// Labels of the compiler's own have no type, or start with .L.
		if isLabel := own.bind == elf.STB_LOCAL && (own.kind == elf.STT_NOTYPE || strings.HasPrefix(s.Name, ".L")); !isLabel &&
			own.kind != elf.STT_SECTION && own.section != 0 {
			o.sections[own.section].symbols = append(o.sections[own.section].symbols, own)
		}
	}
	return nil
}

func (o *object) readRelocations(file *elf.File, table section, of *section) error {
	word := func(data []byte) uint64 { return uint64(file.ByteOrder.Uint32(data)) }
	size, kindBits := 4, 8
	if file.Class == elf.ELFCLASS64 {
		word, size, kindBits = file.ByteOrder.Uint64, 8, 32
	}
	entry := 2 * size
	if table.Type == withAddends {
		entry += size
	}
	for data := table.data; len(data) >= entry; data = data[entry:] {
		r, info := relocation{offset: word(data)}, word(data[size:])
		if info>>kindBits >= uint64(len(o.symbols)) || r.offset > uint64(len(of.data)) {
			return errDamaged
		}
		r.kind, r.target = uint32(info&(1<<kindBits-1)), &o.symbols[info>>kindBits]
		if place := of.data[r.offset:]; table.Type == withAddends {
			r.addend = int64(word(data[2*size:]))
		} else if o.machine == elf.EM_386 && len(place) >= 4 {
			r.addend = int64(int32(word(place)))
			clear(place[:4])
		}
		of.relocations = append(of.relocations, r)
	}
	return nil
}

func (s *section) isLoaded() bool { return s.Flags&elf.SHF_ALLOC != 0 }
func (s *section) isCode() bool   { return s.Flags&elf.SHF_EXECINSTR != 0 }

// offset is the place in the target's section that a relocation of the section from leads to.
func (o *object) offset(from *section, r relocation) int64 {
	offset := int64(r.target.value) + r.addend
	// An x86-64 instruction counts from its own end, which is past the four bytes that are filled in.
	if o.machine == elf.EM_X86_64 && from.isCode() && r.target.kind == elf.STT_SECTION && r.kind == uint32(elf.R_X86_64_PC32) {
		return offset + 4
	}
	if r.target.kind != elf.STT_SECTION && r.addend < 0 {
		return int64(r.target.value)
	}
	return offset
}

// isCall tells a call from other uses of an address. It says no on a machine that it does not know.
func (o *object) isCall(from *section, r relocation) bool {
	if o.isX86() {
		return from.isCode() && r.offset > 0 && from.data[r.offset-1] == 0xe8
	}
	return o.machine == elf.EM_AARCH64 && r.kind == uint32(elf.R_AARCH64_CALL26)
}

// mayCallPointer looks for the bytes of a call through a pointer, which has no relocation. It errs towards yes.
func (o *object) mayCallPointer(s *section) bool {
	for i := 1; i < len(s.data) && o.isX86(); i++ {
		if s.data[i-1] == 0xff && s.data[i]&0x38 == 0x10 {
			return true
		}
	}
	return !o.isX86()
}

func (o *object) isX86() bool { return o.machine == elf.EM_X86_64 || o.machine == elf.EM_386 }

// Undefined lists the symbols that an ELF object or shared library uses and does not define. It is empty for any other content.
func Undefined(content []byte) (names []string) {
	file, err := elf.NewFile(bytes.NewReader(content))
	if err != nil {
		return nil
	}
	// A file may lack either table.
	static, _ := file.Symbols()
	dynamic, _ := file.DynamicSymbols()
	for _, s := range append(static, dynamic...) {
		if s.Section == elf.SHN_UNDEF {
			names = append(names, s.Name)
		}
	}
	return names
}
