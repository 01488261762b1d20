terraform {
  required_providers {
    shared = { source = "terraform.local/local/shared" }
  }
}

provider "shared" {
  owner = "mail/prod"
}

variable "ses_token" {
  description = "The verification_token of an aws_ses_domain_identity."
  type        = string
}

# Each account and region that sends for the domain adds its own value to this set.
resource "shared_validation_record" "ses" {
  name  = "_amazonses.example.com"
  type  = "TXT"
  value = var.ses_token
}

resource "shared_validation_records" "authorities" {
  records = [
    for issuer in ["amazon.com", "letsencrypt.org"] :
    { name = "example.com", type = "CAA", value = "0 issue \"${issuer}\"" }
  ]

  # If there is no CAA set yet, this one shuts out every other authority.
  create_caa_set = true
}
