import type { Stage } from '../orders/order.ts';
import type { Language, Tone } from './settings.ts';

export interface Phrasebook {
  /** What has happened to the order. A model's wording must contain the one for its stage, and no other. */
  keywords: Record<Stage, string>;
  /** The verb that goes before a keyword. */
  verbs: Record<Stage, string>;
  /** `{news}` stands for verb and keyword. */
  subject: string;
  tones: Record<Tone, { greeting: string; body: string; farewell: string }>;
  urgentSubject: string;
  partOfOrder: string;
  /** Dates, money and offers: whatever a model could make up in words. */
  promises: string[];
}

export const PHRASEBOOKS: Record<Language, Phrasebook> = {
  en: {
    keywords: {
      confirmed: 'confirmed',
      shipped: 'shipped',
      out_for_delivery: 'out for delivery',
      delivered: 'delivered',
    },
    verbs: { confirmed: 'is', shipped: 'has', out_for_delivery: 'is', delivered: 'has been' },
    subject: 'Your order from {company} {news}',
    urgentSubject: 'Important: your order from {company} {news}',
    tones: {
      friendly: {
        greeting: 'Hi {name}!',
        body: 'Good news: your order {order} {news}. Thank you so much for choosing us! You can see it here: {link}',
        farewell: 'Warm wishes,',
      },
      professional: {
        greeting: 'Hello {name},',
        body: 'Thank you for your purchase. Your order {order} {news}. The details are here: {link}',
        farewell: 'Kind regards,',
      },
      casual: {
        greeting: 'Hey {name},',
        body: 'Quick update: your order {order} {news}. Take a look: {link}',
        farewell: 'Cheers,',
      },
      urgent: {
        greeting: 'Hello {name},',
        body: 'Please note: your order {order} {news}. Check the details now: {link}',
        farewell: 'Thank you,',
      },
    },
    partOfOrder: 'This update is about part of your order:',
    promises: words(`today tonight tomorrow hours? days? weeks? (mon|tues|wednes|thurs|fri|satur|sun)day
      free refund\\w* discounts? coupons? vouchers? codes? percent dollars? euros? cancel\\w* delay\\w* password not`),
  },
  es: {
    keywords: {
      confirmed: 'confirmado',
      shipped: 'enviado',
      out_for_delivery: 'en reparto',
      delivered: 'entregado',
    },
    verbs: { confirmed: 'está', shipped: 'ha sido', out_for_delivery: 'está', delivered: 'ha sido' },
    subject: 'El pedido de {company} {news}',
    urgentSubject: 'Importante: el pedido de {company} {news}',
    tones: {
      friendly: {
        greeting: '¡Hola {name}!',
        body: 'Buenas noticias: tu pedido {order} {news}. ¡Muchas gracias por elegirnos! Puedes verlo aquí: {link}',
        farewell: 'Con cariño,',
      },
      professional: {
        greeting: 'Hola {name}:',
        body: 'Gracias por su compra. Su pedido {order} {news}. Puede consultar los detalles aquí: {link}',
        farewell: 'Atentamente,',
      },
      casual: {
        greeting: '¡Buenas {name}!',
        body: 'Te contamos: tu pedido {order} {news}. Échale un vistazo: {link}',
        farewell: 'Un saludo,',
      },
      urgent: {
        greeting: 'Hola {name}:',
        body: 'Atención: su pedido {order} {news}. Revise los detalles ahora: {link}',
        farewell: 'Gracias,',
      },
    },
    partOfOrder: 'Este aviso se refiere a una parte del pedido:',
    promises: words(`hoy mañana horas? días? semanas? lunes martes miércoles jueves viernes sábado domingo
      gratis gratuit[oa] reembols\\w* descuentos? cupón código dólares euros? cancel\\w* retras\\w* contraseña no`),
  },
  fr: {
    keywords: {
      confirmed: 'confirmée',
      shipped: 'expédiée',
      out_for_delivery: 'en cours de livraison',
      delivered: 'livrée',
    },
    verbs: { confirmed: 'est', shipped: 'a été', out_for_delivery: 'est', delivered: 'a été' },
    subject: 'La commande {company} {news}',
    urgentSubject: 'Important : la commande {company} {news}',
    tones: {
      friendly: {
        greeting: 'Bonjour {name} !',
        body: 'Bonne nouvelle : votre commande {order} {news}. Un grand merci pour votre confiance ! Retrouvez-la ici : {link}',
        farewell: 'Bien à vous,',
      },
      professional: {
        greeting: 'Bonjour {name},',
        body: 'Nous vous remercions de votre achat. Votre commande {order} {news}. Vous trouverez les détails ici : {link}',
        farewell: 'Cordialement,',
      },
      casual: {
        greeting: 'Salut {name},',
        body: 'Petite info : ta commande {order} {news}. Jette un œil ici : {link}',
        farewell: 'À plus,',
      },
      urgent: {
        greeting: 'Bonjour {name},',
        body: 'Attention : votre commande {order} {news}. Vérifiez les détails dès maintenant : {link}',
        farewell: 'Merci,',
      },
    },
    partOfOrder: 'Cet avis concerne une partie de la commande :',
    promises: words(`aujourd.hui demain heures? jours? semaines? (lun|mar|mercre|jeu|vendre|same)di dimanche
      gratuite? offerte? rembours\\p{L}* réductions? remise coupon code dollars? euros? annul\\p{L}* retard\\p{L}* pas`),
  },
};

function words(list: string): string[] {
  return list.split(/\s+/);
}
