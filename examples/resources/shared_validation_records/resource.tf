variable "dkim_tokens" {
  description = "The tokens of an SES identity. They may be unknown until apply."
  type        = list(string)
}

resource "shared_validation_records" "dkim" {
  records = [
    for token in var.dkim_tokens : {
      name  = "${token}._domainkey.example.com"
      value = "${token}.dkim.amazonses.com"
    }
  ]
}
