package parquet

// lzoInput reads an LZO1X stream. Past the end it gives ones, which end any length.
type lzoInput struct {
	data []byte
	at   int
}

func (in *lzoInput) byte() int {
	in.at++
	if in.at > len(in.data) {
		return 1
	}
	return int(in.data[in.at-1])
}

// length reads the bits of an instruction under mask. If they are 0 the length
// goes on in the next bytes, where each 0 stands for 255 more.
func (in *lzoInput) length(instruction, mask int) int {
	if instruction&mask != 0 {
		return instruction & mask
	}
	for n := mask; ; n += 255 {
		if b := in.byte(); b != 0 {
			return n + b
		}
	}
}

// decodeLZO decompresses an LZO1X block and returns its size, or -1.
func decodeLZO(dst, src []byte) int {
	in := lzoInput{data: src}
	// An instruction below 16 takes its meaning from how many literals came just before it.
	written, literals := 0, 0
	if len(src) > 0 && src[0] > 17 {
		literals = in.byte() - 17
	}
	for {
		if literals > len(src)-in.at || literals > len(dst)-written {
			return -1
		}
		written += copy(dst[written:], src[in.at:in.at+literals])
		in.at += literals

		var length, distance int
		instruction := in.byte()
		next := instruction & 3
		switch {
		case instruction >= 64:
			length, distance = instruction>>5+1, in.byte()<<3+instruction>>2&7+1
		case instruction >= 32:
			length = in.length(instruction, 31) + 2
			word := in.byte() | in.byte()<<8
			distance, next = word>>2+1, word&3
		case instruction >= 16:
			length = in.length(instruction, 7) + 2
			word := in.byte() | in.byte()<<8
			distance, next = 1<<14+instruction&8<<11+word>>2, word&3
			if distance == 1<<14 && in.at == len(src) {
				return written
			}
		case literals == 0:
			literals = in.length(instruction, 15) + 3
			continue
		case literals < 4:
			length, distance = 2, in.byte()<<2+instruction>>2+1
		default:
			length, distance = 3, in.byte()<<2+instruction>>2+2049
		}
		if distance > written || length > len(dst)-written {
			return -1
		}
		for from, end := written-distance, written+length; written < end; {
			written += copy(dst[written:end], dst[from:written])
		}
		literals = next
	}
}
