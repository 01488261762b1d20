moved {
  from = module.acm.aws_acm_certificate.this[0]
  to   = aws_acm_certificate.web
}

removed {
  from = module.acm.aws_route53_record.validation

  lifecycle {
    destroy = false
  }
}

resource "aws_acm_certificate" "web" {
  domain_name               = "example.com"
  subject_alternative_names = var.other_names
  validation_method         = "DNS"

  lifecycle {
    create_before_destroy = true
  }
}

resource "shared_certificate_validation" "web" {
  certificate_arn = aws_acm_certificate.web.arn
}

locals {
  certificate_arn = shared_certificate_validation.web.certificate_arn
}
