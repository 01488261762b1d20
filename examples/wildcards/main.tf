terraform {
  required_providers {
    aws    = { source = "hashicorp/aws", version = "~> 6.0" }
    shared = { source = "terraform.local/local/shared" }
  }
}

provider "shared" {
  owner = "web/prod"
}

resource "aws_acm_certificate" "web" {
  domain_name               = "example.com"
  subject_alternative_names = ["*.example.com", "*.one.example.com", "*.two.example.com"]
  validation_method         = "DNS"

  lifecycle {
    create_before_destroy = true
  }
}

# Four names, three records: example.com and *.example.com share one.
resource "shared_certificate_validation" "web" {
  certificate_arn = aws_acm_certificate.web.arn
}
