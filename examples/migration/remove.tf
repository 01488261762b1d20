removed {
  from = aws_route53_record.web

  lifecycle {
    destroy = false
  }
}

resource "shared_certificate_validation" "web" {
  certificate_arn = aws_acm_certificate.web.arn
}
