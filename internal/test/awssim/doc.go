// Package awssim is a strict stand-in for Route 53, ACM, STS and Account on
// loopback. It speaks the wire protocols, so the real SDK and hashicorp/aws run
// against it. It follows AWS's documents and shares no code with the product.
//
// Callers are told apart by their access key. A key that starts with twelve
// digits belongs to that account, and any other to [DefaultAccount]. A caller
// may do anything until it is given a policy with [Server.SetPolicy].
//
// API Gateway's custom domains are here too, as the smallest AWS resource that
// puts a certificate in use.
//
// ACM and the resolver both see the zones through package truedns.
//
// It does not check signatures (but see [Server.SpoilKey]) or trust policies, or issue
// real certificates. Of the routing policies it knows only weights and aliases.
// A certificate does not time out, expire or renew until a test says so.
package awssim
