package testenv

import "runtime/metrics"

// Allocated returns the bytes that the whole process allocates during some work, whether or not they are kept.
func Allocated(work func()) int64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	before := sample[0].Value.Uint64()
	work()
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64() - before)
}
