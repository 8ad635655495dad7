//go:build !linux

package pages

import "errors"

func mapMemory(int) (memory []byte, unmap func(), err error) { return nil, nil, errors.ErrUnsupported }

func preferHugePages([]byte) {}

func populate([]byte) {}

func discard([]byte) {}
