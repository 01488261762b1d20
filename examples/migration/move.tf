moved {
  from = aws_route53_record.web
  to   = shared_validation_record.web
}

resource "shared_validation_record" "web" {
  for_each = { for o in aws_acm_certificate.web.domain_validation_options : o.domain_name => o }

  zone_id         = var.zone_id
  name            = each.value.resource_record_name
  value           = each.value.resource_record_value
  certificate_arn = aws_acm_certificate.web.arn

  lifecycle {
    create_before_destroy = true
  }
}

resource "aws_acm_certificate_validation" "web" {
  certificate_arn         = aws_acm_certificate.web.arn
  validation_record_fqdns = [for record in shared_validation_record.web : record.fqdn]
}
