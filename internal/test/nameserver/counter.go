package nameserver

import (
	"encoding/binary"
	"io"
	"net"
	"sync/atomic"
)

// Counter passes TCP connections on to a server, and counts the messages that are sent to it.
type Counter struct {
	net.Listener
	Messages atomic.Int64
	// Down drops every connection.
	Down atomic.Bool
}

// Count listens on another port of loopback until it is closed.
func (s *Server) Count() (*Counter, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	c := &Counter{Listener: listener}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go c.relay(client, s.Address())
		}
	}()
	return c, nil
}

// Port is the one to give the provider.
func (c *Counter) Port() uint16 { return uint16(c.Addr().(*net.TCPAddr).Port) }

func (c *Counter) relay(client net.Conn, address string) {
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer func() { _ = server.Close() }()
	go func() { _, _ = io.Copy(client, server) }()
	for length := make([]byte, 2); !c.Down.Load(); {
		if _, err := io.ReadFull(client, length); err != nil {
			return
		}
		message := make([]byte, binary.BigEndian.Uint16(length))
		if _, err := io.ReadFull(client, message); err != nil {
			return
		}
		c.Messages.Add(1)
		_, _ = server.Write(append(length[:2:2], message...))
	}
}
